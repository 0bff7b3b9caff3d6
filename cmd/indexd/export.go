package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"indexd/webui/api"
)

type exportCommand struct {
	Search    exportSearch    `cmd:"" help:"Write all results of a search as CSV or JSON, or the latest as an Atom feed."`
	Totals    exportTotals    `cmd:"" help:"Write the airtime report as CSV."`
	Recording exportRecording `cmd:"" help:"Write who speaks when in a recording, or its transcript."`
	Clip      exportClip      `cmd:"" help:"Write a turn, or any span of a recording, as WAV."`
}

type exportSearch struct {
	api.Search `embed:""`
	Format     *string `enum:"csv,json,atom" help:"One of ${enum}. The default is the extension of --out, or else csv."`
	outFlag
}

func (c *exportSearch) Run(s *session) error {
	format, err := c.format(c.Format, "csv", "json", "atom")
	if err != nil {
		return err
	}
	return s.exportSearch(c.Out, c.Search, format)
}

type exportTotals struct {
	totalsFlags
	outFlag
}

func (c *exportTotals) Run(s *session) error {
	if _, err := c.format(nil, "csv"); err != nil {
		return err
	}
	return s.download(c.Out, "/totals", api.TotalsRequest{Filters: c.Filters, By: c.By, Format: "csv"})
}

type exportRecording struct {
	recordingArgument
	Format *string `enum:"rttm,vtt,srt,txt,audacity,json" help:"One of ${enum}. The default is the extension of --out, or else rttm."`
	outFlag
}

func (c *exportRecording) Run(s *session) error {
	format, err := c.format(c.Format, "rttm", "vtt", "srt", "txt", "json")
	if err != nil {
		return err
	}
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return s.download(c.Out, path+"?format="+format, nil)
}

type exportClip struct {
	recordingArgument
	Span span `required:"" placeholder:"FROM-TO" help:"The span, such as 1:30-2:05."`
	outFlag
}

func (c *exportClip) Run(s *session) error {
	if _, err := c.format(nil, "wav"); err != nil {
		return err
	}
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return s.downloadBinary(c.Out, "", path+"/audio", c.Span.cut())
}

// formatExtensions are those by which other programs decide how to read a file.
var formatExtensions = strings.Fields(`csv tsv json atom rss html pdf xls xlsx ods doc docx rttm vtt srt eaf textgrid
	wav mp2 mp3 mp4 m4a m4b aac ac3 flac ogg oga opus webm mka mkv mov wma aif aiff aifc au caf amr wv`)

// format is the one that was asked for, or else the one that the file's name promises, or else the first of those
// that can be written. A name that promises any other is refused.
func (f outFlag) format(asked *string, writable ...string) (string, error) {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(f.Out), "."))
	switch {
	case asked != nil:
		return *asked, nil
	case slices.Contains(writable, extension):
		return extension, nil
	case slices.Contains(formatExtensions, extension):
		return "", fmt.Errorf("this export cannot be written as %s; end the name %s in .%s", extension, filepath.Base(f.Out), strings.Join(writable, " or ."))
	}
	return writable[0], nil
}
