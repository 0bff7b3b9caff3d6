package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type speakersCommand struct {
	List    speakersList    `cmd:"" default:"withargs" help:"List the speakers."`
	Show    speakersShow    `cmd:"" help:"Show a speaker and their samples."`
	Rename  speakersRename  `cmd:"" help:"Rename a speaker."`
	Edit    speakersEdit    `cmd:"" help:"Change a speaker's aliases, note or group."`
	Merge   speakersMerge   `cmd:"" help:"Merge two speakers who are the same person."`
	Unmerge speakersUnmerge `cmd:"" help:"Undo a merge."`
	Delete  speakersDelete  `cmd:"" help:"Delete a speaker and their samples. This cannot be undone."`
}

type speakerArgument struct {
	Speaker string `arg:"" help:"A name, an alias or an id."`
}

// path returns the API path of this speaker.
func (a speakerArgument) path(s *session) (string, error) {
	speaker, err := s.speaker(a.Speaker)
	return at("speakers", speaker.ID), err
}

type speakersList struct {
	api.SpeakerListing `embed:""`
	jsonFlag
}

func (c *speakersList) Run(s *session) error {
	return list(s, c.jsonFlag, "/speakers", c.SpeakerListing, func(page contract.SpeakerList) {
		const none = "No speakers; `indexd enroll` adds one."
		table(s, "ID NAME GROUP SAMPLES RECORDINGS TALK", page.Speakers, none, func(speaker contract.Speaker) []any {
			return []any{speaker.ID, speaker.Name, speaker.Group, speaker.SampleCount, speaker.Recordings, clock(speaker.Seconds)}
		})
		s.noteNextPage(c.Paging, len(page.Speakers), page.Total)
	})
}

type speakersShow struct {
	speakerArgument
	jsonFlag
}

func (c *speakersShow) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return list(s, c.jsonFlag, path, nil, func(speaker contract.Speaker) {
		printSpeaker(s, speaker)
		s.say("")
		sampleTable(s, speaker)
	})
}

func printSpeaker(s *session, speaker contract.Speaker) {
	s.say("%s (speaker %d)", speaker.Name, speaker.ID)
	s.say("Aliases: %s", orDash(strings.Join(speaker.Aliases, "; ")))
	s.say("Group:   %s", orDash(speaker.Group))
	s.say("Note:    %s", orDash(speaker.Note))
	for _, merged := range speaker.Merged {
		s.say("Merged:  %s (was speaker %d)", merged.Name, merged.ID)
	}
	s.say("Heard:   %s in %s", clock(speaker.Seconds), count(speaker.Recordings, "recording"))
}

type speakersRename struct {
	speakerArgument
	Name string `arg:"" help:"The new name."`
}

func (c *speakersRename) Run(s *session) error {
	return c.edit(s, contract.SpeakerEdit{Name: &c.Name})
}

type speakersEdit struct {
	speakerArgument
	Alias []string `sep:"none" placeholder:"NAME" help:"An alias; repeat the flag for more. They replace the current aliases, and \"\" clears them."`
	Note  *string  `placeholder:"TEXT" help:"A note."`
	Group *string  `placeholder:"NAME" help:"A group, such as a party."`
}

func (c *speakersEdit) Run(s *session) error {
	edit := contract.SpeakerEdit{Note: c.Note, Group: c.Group}
	if c.Alias != nil {
		aliases := slices.DeleteFunc(c.Alias, func(alias string) bool { return alias == "" })
		edit.Aliases = &aliases
	}
	return c.edit(s, edit)
}

func (a speakerArgument) edit(s *session, edit contract.SpeakerEdit) error {
	path, err := a.path(s)
	if err != nil {
		return err
	}
	var speaker contract.Speaker
	if err := s.Send(s.ctx, http.MethodPatch, path, edit, &speaker); err != nil {
		return err
	}
	printSpeaker(s, speaker)
	return s.waitForLabels()
}

type speakersMerge struct {
	speakerArgument
	Into string `arg:"" help:"The speaker to keep. The other speaker's name becomes an alias."`
	yesFlag
}

func (c *speakersMerge) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	into, err := s.speaker(c.Into)
	if err != nil {
		return err
	}
	var preview contract.MergePreview
	if err := s.get(path+"/merge", api.Merge{Into: into.ID}, &preview); err != nil {
		return err
	}
	if err := c.ask(s.ctx, printable(describeMerge(preview))); err != nil {
		return err
	}
	if err := s.post(path+"/merge", api.Merge{Into: into.ID}, nil); err != nil {
		return err
	}
	s.say("Merged %s into %s (speaker %d). To undo it: indexd speakers unmerge %d", c.Speaker, into.Name, into.ID, preview.From.ID)
	return s.waitForLabels()
}

func describeMerge(p contract.MergePreview) string {
	text := fmt.Sprintf("merge %s (speaker %d) into %s (speaker %d), who gains %s, %s and the labels in %s",
		p.From.Name, p.From.ID, p.Result.Name, p.Result.ID,
		count(len(p.From.Samples), "sample"), count(p.Corrections, "correction"), count(p.From.Recordings, "recording"))
	if p.From.Group != p.Result.Group && p.From.Group != "" {
		text += fmt.Sprintf(", and stays in the group %s instead of %s", p.Result.Group, p.From.Group)
	}
	if p.Rejections > 0 {
		text += fmt.Sprintf(", and drop %s that only chose between the two", count(p.Rejections, "rejection"))
	}
	return text
}

type speakersUnmerge struct {
	ID int64 `arg:"" help:"The id that the merged speaker had. \"indexd speakers show\" lists it under the speaker who was kept."`
}

func (c *speakersUnmerge) Run(s *session) error {
	var speaker contract.Speaker
	if err := s.delete(at("speakers", c.ID)+"/merge", &speaker); err != nil {
		return err
	}
	printSpeaker(s, speaker)
	return s.waitForLabels()
}

type speakersDelete struct {
	speakerArgument
	yesFlag
}

func (c *speakersDelete) Run(s *session) error {
	if err := c.confirm(s.ctx, fmt.Sprintf("delete %q and their samples", c.Speaker)); err != nil {
		return err
	}
	speaker, err := s.speaker(c.Speaker)
	if err != nil {
		return err
	}
	if err := s.delete(at("speakers", speaker.ID), nil); err != nil {
		return err
	}
	s.say("Deleted %s (speaker %d).", speaker.Name, speaker.ID)
	return s.waitForLabels()
}
