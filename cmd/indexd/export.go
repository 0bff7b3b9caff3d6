package main

import "indexd/webui/api"

type exportCommand struct {
	Search    exportSearch    `cmd:"" help:"Write all results of a search as CSV or JSON, or the latest as an Atom feed."`
	Totals    exportTotals    `cmd:"" help:"Write the airtime report as CSV."`
	Recording exportRecording `cmd:"" help:"Write who speaks when in a recording."`
	Clip      exportClip      `cmd:"" help:"Write a turn, or any span of a recording, as WAV."`
}

type exportSearch struct {
	api.Search `embed:""`
	Format     string `enum:"csv,json,atom" default:"csv" help:"One of ${enum}."`
	outFlag
}

func (c *exportSearch) Run(s *session) error {
	return s.download(c.Out, "/search", api.SearchRequest{Search: c.Search, Format: c.Format})
}

type exportTotals struct {
	totalsFlags
	outFlag
}

func (c *exportTotals) Run(s *session) error {
	return s.download(c.Out, "/totals", api.TotalsRequest{Filters: c.Filters, By: c.By, Format: "csv"})
}

type exportRecording struct {
	recordingArgument
	Format string `enum:"rttm,vtt,audacity,json" default:"rttm" help:"One of ${enum}."`
	outFlag
}

func (c *exportRecording) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return s.download(c.Out, path+"?format="+c.Format, nil)
}

type exportClip struct {
	recordingArgument
	Span span `required:"" placeholder:"FROM-TO" help:"The span, such as 1:30-2:05."`
	outFlag
}

func (c *exportClip) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return s.downloadBinary(c.Out, "", path+"/audio", c.Span.cut())
}
