package api

import (
	"io"
	"path/filepath"

	"indexd/internal/contract"
)

var libraryRoutes = []route{
	{"GET /speakers", handle(inQuery, listSpeakers), "List speakers, or complete a name", nil},
	{"GET /speakers/lookup", handle(inQuery, findSpeaker), "Find the one speaker with a name, an alias or an id", nil},
	{"GET /speakers/{id}", handle(inQuery, showSpeaker), "Show a speaker and their samples", nil},
	{"PATCH /speakers/{id}", handle(inJSON, editSpeaker), "Change a speaker's name, aliases, note or group", nil},
	{"GET /speakers/{id}/merge", handle(inQuery, previewMerge), "Show what merging a speaker into another would do", nil},
	{"POST /speakers/{id}/merge", handle(inJSON, mergeSpeaker), "Merge a speaker into another", nil},
	{"DELETE /speakers/{id}/merge", handle(inQuery, undoMerge), "Undo a merge, by the id that the merged speaker had", nil},
	{"DELETE /speakers/{id}", handle(inQuery, deleteSpeaker), "Delete a speaker with their samples and voiceprints", nil},
	{"DELETE /samples/{id}", handle(inQuery, removeSample), "Remove a sample", nil},
	{"POST /enroll", handle(inJSON, enrollIndexed), "Enrol indexed voices or spans of recordings", nil},
	{"POST /enroll/files", handle(inForm, enrollFiles), "Enrol clips", nil},
	{"POST /enroll/annotations", handle(inForm, enrollAnnotations), "Enrol from audio and its RTTM or Audacity label file of the same name", nil},
	{"POST /enroll/local", handle(inJSON, enrollLocal), "Enrol from the daemon's disk (on the socket only)", nil},
	{"GET /library", handle(inQuery, exportLibrary), "Export the speakers and their samples", []string{zipType}},
	{"POST /library", handle(inForm, importLibrary), "Import a library", nil},
}

// SpeakerListing is the parameters of the list of speakers.
type SpeakerListing struct {
	Name   string `json:"name,omitempty" arg:"" optional:"" help:"Only speakers whose name or alias matches this beginning."`
	Paging `embed:""`
}

func listSpeakers(c *call, in SpeakerListing) (*contract.SpeakerList, error) {
	return c.archive.Library.Speakers(c.ctx, in.Name, in.page())
}

type speakerLookup struct {
	Name string `json:"name" help:"A whole name or alias, or an id. Typos are not allowed."`
}

func findSpeaker(c *call, in speakerLookup) (contract.SpeakerRef, error) {
	return c.archive.Library.Find(c.ctx, in.Name)
}

func showSpeaker(c *call, _ none) (*contract.Speaker, error) {
	return c.archive.Library.Speaker(c.ctx, c.id)
}

func editSpeaker(c *call, edit contract.SpeakerEdit) (*contract.Speaker, error) {
	return c.archive.Library.Edit(c.ctx, c.id, edit)
}

// Merge names the speaker who remains.
type Merge struct {
	Into int64 `json:"into" help:"The id of the speaker to keep."`
}

func previewMerge(c *call, in Merge) (*contract.MergePreview, error) {
	return c.archive.Library.PreviewMerge(c.ctx, c.id, in.Into)
}

func undoMerge(c *call, _ none) (*contract.Speaker, error) {
	return c.archive.Library.Unmerge(c.ctx, c.id)
}

func mergeSpeaker(c *call, in Merge) (*contract.Speaker, error) {
	return c.archive.Library.Merge(c.ctx, c.id, in.Into)
}

func deleteSpeaker(c *call, _ none) (none, error) {
	return none{}, c.archive.Library.Delete(c.ctx, c.id)
}

func removeSample(c *call, _ none) (none, error) {
	return none{}, c.archive.Library.RemoveSample(c.ctx, c.id)
}

func enrollIndexed(c *call, enrolment contract.Enrolment) (*contract.Enrolled, error) {
	return c.archive.Enroller.Enroll(c.ctx, enrolment)
}

// Cut is a span of an uploaded file or of a recording.
type Cut struct {
	Start float64 `json:"start,omitempty" help:"Use the audio from this second on."`
	End   float64 `json:"end,omitempty" help:"Use the audio up to this second."`
}

// FileEnrolment is the fields that go with uploaded samples.
type FileEnrolment struct {
	contract.Who
	Cut
}

func enrollFiles(c *call, in FileEnrolment) (*contract.Enrolled, error) {
	clips := c.upload.Files
	for i := range clips {
		clips[i].Start, clips[i].End = in.Start, in.End
	}
	return c.archive.Enroller.Enroll(c.ctx, contract.Enrolment{Who: in.Who, Clips: clips})
}

// Enrolments says what became of each of several speakers.
type Enrolments struct {
	Enrolled []contract.Enrolled `json:"enrolled"`
}

func enrollAnnotations(c *call, _ none) (Enrolments, error) {
	folder, err := c.upload.restoreNames()
	if err != nil {
		return Enrolments{}, err
	}
	enrolled, err := c.archive.Enroller.EnrollAnnotated(c.ctx, folder)
	return Enrolments{enrolled}, err
}

// LocalEnrolment holds one absolute path on the daemon's machine.
type LocalEnrolment struct {
	Tree        string `json:"tree,omitempty" help:"A folder with one sub-folder per speaker."`
	Annotations string `json:"annotations,omitempty" help:"An RTTM or Audacity label file beside its audio, or a folder of them."`
}

func enrollLocal(c *call, in LocalEnrolment) (result Enrolments, err error) {
	if err := requireOwner(c.r); err != nil {
		return result, err
	}
	switch {
	case filepath.IsAbs(in.Tree) && in.Annotations == "":
		result.Enrolled, err = c.archive.Enroller.EnrollTree(c.ctx, in.Tree)
	case filepath.IsAbs(in.Annotations) && in.Tree == "":
		result.Enrolled, err = c.archive.Enroller.EnrollAnnotated(c.ctx, in.Annotations)
	default:
		err = BadRequest("give an absolute path as either tree or annotations")
	}
	return result, err
}

func exportLibrary(c *call, _ none) (none, error) {
	return none{}, c.download(zipType, "indexd-library.zip", func(w io.Writer) error {
		return c.archive.Library.Export(c.ctx, w)
	})
}

func importLibrary(c *call, _ none) (*contract.Imported, error) {
	file, err := c.upload.openOnly()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return c.archive.Enroller.Import(c.ctx, file, info.Size())
}
