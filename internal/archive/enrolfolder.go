package archive

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	namespkg "indexd/internal/names"
	"indexd/internal/timeline"

	"indexd/internal/rttm"
	"indexd/internal/span"
	"indexd/watcher"
)

// EnrollTree enrols a folder with one sub-folder per speaker, named after the speaker.
func (a *Archive) EnrollTree(ctx context.Context, dir string) ([]Enrolled, error) {
	clips, err := SpeakerClips(dir)
	if err != nil {
		return nil, err
	}
	return a.enrollByName(ctx, clips, nil)
}

// SpeakerClips lists what EnrollTree would enrol, by name.
func SpeakerClips(dir string) (map[string][]Clip, error) {
	tree, err := listTree(dir)
	if err != nil {
		return nil, err
	}
	clips := map[string][]Clip{}
	for _, path := range tree.audio {
		if name, _, nested := strings.Cut(path, "/"); nested {
			clips[name] = append(clips[name], Clip{Path: filepath.Join(tree.root, path)})
		}
	}
	if len(clips) == 0 {
		return nil, refuse(ErrInvalid, "%s has no sub-folder with audio: it needs one for each speaker, named after them", dir)
	}
	return clips, nil
}

func (a *Archive) enrollByName(ctx context.Context, clips map[string][]Clip, refused []string) ([]Enrolled, error) {
	enrolments := mapped(slices.Sorted(maps.Keys(clips)), func(name string) *enrolling {
		return newEnrolling(Enrolment{Who{Name: name}, clips[name]})
	})
	if err := a.enrollAll(ctx, enrolments); err != nil {
		return nil, err
	}
	if len(refused) > 0 {
		enrolments = append(enrolments, newEnrolling(Enrolment{}))
		enrolments[len(enrolments)-1].Refused = refused
	}
	return mapped(enrolments, func(e *enrolling) Enrolled { return e.Enrolled }), nil
}

// tree lists a folder's files by their paths from its root, with slashes.
type tree struct {
	root               string
	audio, annotations []string
}

// listTree takes for audio whatever a watched folder would.
func listTree(dir string) (t tree, err error) {
	if t.root, err = filepath.Abs(dir); err != nil {
		return t, err
	}
	filter, err := watcher.New(watcher.Config{Folders: []watcher.Folder{{Path: t.root}}})
	if err != nil {
		return t, err
	}
	var walk fs.WalkDirFunc
	files := os.DirFS(t.root)
	walk = func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// A speaker's folder may be a link. Links further down are not followed, so there is no loop.
		if info, err := fs.Stat(files, path); err == nil && info.IsDir() {
			if strings.Contains(path, "/") {
				return nil
			}
			return fs.WalkDir(files, path, walk)
		}
		full := filepath.Join(t.root, path)
		if !filter.Excluded(full) {
			t.audio = append(t.audio, path)
		} else if isAnnotation(path) && !filter.Excluded(stemOf(full)+".wav") {
			t.annotations = append(t.annotations, path)
		}
		return nil
	}
	if err := fs.WalkDir(files, ".", walk); err != nil {
		return t, refuse(ErrInvalid, "reading the folder %s: %v", dir, err)
	}
	return t, nil
}

func stemOf(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func isRTTM(path string) bool { return strings.EqualFold(filepath.Ext(path), ".rttm") }

func isAnnotation(path string) bool {
	return isRTTM(path) || slices.Contains([]string{".txt", ".lab"}, strings.ToLower(filepath.Ext(path)))
}

// noName matches the labels of diarizers and of what is not speech. Speaker 1 of one recording is
// not speaker 1 of the next.
var noName = regexp.MustCompile(`(?i)^((unknown|speaker|spk|spkr|s)?[ _-]*\d*|speaker [a-z]|music|noise|silence|sil|jingle|applause|(non[ -]?)?speech|\?+)$`)

// EnrollAnnotated enrols the names in an RTTM or Audacity label file from the audio of the same
// stem beside it. Given a folder, it takes every such pair below it.
func (a *Archive) EnrollAnnotated(ctx context.Context, path string) ([]Enrolled, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, invalid(err)
	}
	var t tree
	if info.IsDir() {
		t, err = listTree(path)
	} else {
		t, err = listBeside(path)
	}
	if err != nil {
		return nil, err
	}
	audioByStem := map[string]string{}
	for _, file := range t.audio {
		audioByStem[stemKey(stemOf(file))] = filepath.Join(t.root, file)
	}
	clips := map[string][]Clip{}
	var refused []string
	for _, file := range t.annotations {
		// In a folder, text with no audio beside it is something else.
		if info.IsDir() && !isRTTM(file) && audioByStem[stemKey(stemOf(file))] == "" {
			continue
		}
		if err := addAnnotated(clips, t.root, file, audioByStem); err != nil {
			refused = append(refused, fmt.Sprintf("%s: %v", filepath.Join(t.root, file), err))
		}
	}
	if len(clips) == 0 {
		return nil, refuse(ErrInvalid, "%s", cmp.Or(strings.Join(refused, "; "),
			path+" names nobody: it needs RTTM or Audacity labels with people's names, beside audio of the same name"))
	}
	return a.enrollByName(ctx, clips, refused)
}

// listBeside lists one annotation, and the audio in its folder.
func listBeside(path string) (t tree, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return t, err
	}
	t = tree{root: filepath.Dir(path), annotations: []string{filepath.Base(path)}}
	filter, err := watcher.New(watcher.Config{Folders: []watcher.Folder{{Path: t.root}}})
	if err != nil {
		return t, err
	}
	entries, err := os.ReadDir(t.root)
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name() != t.annotations[0] && !filter.Excluded(filepath.Join(t.root, entry.Name())) {
			t.audio = append(t.audio, entry.Name())
		}
	}
	return t, invalid(err)
}

// stemKey also fits the name of a recording in RTTM.
func stemKey(stem string) string { return namespkg.Spelling(rttm.Label(filepath.ToSlash(stem))) }

func addAnnotated(clips map[string][]Clip, root, file string, audioByStem map[string]string) error {
	recordings, err := readTurns(filepath.Join(root, file))
	if err != nil {
		return err
	}
	for _, recording := range slices.Sorted(maps.Keys(recordings)) {
		named := filepath.Join(filepath.Dir(file), recording)
		audioPath := cmp.Or(audioByStem[stemKey(named)], audioByStem[stemKey(stemOf(named))])
		if len(recordings) == 1 {
			audioPath = cmp.Or(audioByStem[stemKey(stemOf(file))], audioPath)
		}
		if audioPath == "" {
			return fmt.Errorf("no audio named %s lies beside it", cmp.Or(recording, filepath.Base(stemOf(file))))
		}
		for name, turns := range turnsAlone(recordings[recording]) {
			clips[name] = append(clips[name], Clip{Path: audioPath, Name: fmt.Sprintf("%s (%s)", audioPath, strings.ReplaceAll(name, "/", " ")), turns: turns})
		}
	}
	return nil
}

// readTurns gives an annotation's turns by recording, with names as labels.
func readTurns(path string) (map[string][]timeline.Turn, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := readAnnotation(file)
	if err != nil {
		return nil, err
	}
	if !isRTTM(path) {
		turns, err := rttm.ReadAudacity(text)
		return map[string][]timeline.Turn{"": turns}, err
	}
	recordings, err := rttm.ReadRecordings(text)
	for _, turns := range recordings {
		for i := range turns {
			turns[i].Label = rttm.Name(turns[i].Label)
		}
	}
	return recordings, err
}

func readAnnotation(r io.Reader) (io.Reader, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxAnnotationBytes+1))
	if len(text) > MaxAnnotationBytes {
		err = fmt.Errorf("the file is larger than the limit of %d MB", MaxAnnotationBytes>>20)
	}
	return bytes.NewReader(text), err
}

// turnsAlone gives the time in which each named person, and nobody else, speaks.
func turnsAlone(turns []timeline.Turn) map[string]span.Set {
	byLabel := map[string][]span.Span{}
	for _, turn := range turns {
		label := namespkg.Tidy(turn.Label)
		byLabel[label] = append(byLabel[label], span.Of(turn.Start, turn.End))
	}
	var all []span.Span
	alone := map[string]span.Set{}
	for label, spans := range byLabel {
		alone[label] = span.NewSet(spans...)
		all = append(all, alone[label]...)
	}
	shared := span.Overlaps(all)
	for label, set := range alone {
		if alone[label] = set.Subtract(shared); noName.MatchString(label) || len(alone[label]) == 0 {
			delete(alone, label)
		}
	}
	return alone
}
