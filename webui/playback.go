package webui

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"time"

	"indexd/internal/export"
	"indexd/webui/api"
)

func (s *site) playRecording(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	at := addressOf(r)
	for name := range at.Values {
		if !slices.Contains([]string{"start", "end", "download", "airing"}, name) {
			return api.BadRequest("there is no parameter %q here", name)
		}
	}
	start, err := at.number("start", 0)
	if err != nil {
		return err
	}
	end, err := at.number("end", 0)
	if err != nil {
		return err
	}
	media, err := s.archive.Recordings.Media(r.Context(), id)
	if err != nil {
		return err
	}
	named := media.Path
	if at.Has("airing") {
		recording, err := s.archive.Recordings.Show(r.Context(), id)
		if err != nil {
			return err
		}
		named = at.airingOf(recording).Path
	}
	clip, err := export.OpenClip(r.Context(), media, start, end)
	if err != nil {
		return err
	}
	defer clip.Close()
	serveWAV(w, r, fmt.Sprintf("%s at %s.wav", api.Stem(named), time.Duration(start)*time.Second), clip)
	return nil
}

func (s *site) playSample(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	wav, err := s.archive.Library.SampleAudio(r.Context(), id)
	if err != nil {
		return err
	}
	serveWAV(w, r, fmt.Sprintf("sample-%d.wav", id), bytes.NewReader(wav))
	return nil
}

func serveWAV(w http.ResponseWriter, r *http.Request, name string, wav io.ReadSeeker) {
	disposition := "inline"
	if addressOf(r).Has("download") {
		disposition = "attachment"
	}
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
	w.Header().Set("Content-Type", "audio/wav")
	// A person's voice must not stay in a cache after they are deleted.
	w.Header().Set("Cache-Control", "no-store")
	http.ServeContent(w, r, "", time.Time{}, wav)
}
