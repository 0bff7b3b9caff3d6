package samplefiles

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/names"
	"indexd/internal/refusal"
	"indexd/internal/rttm"
	"indexd/internal/span"
	"indexd/internal/timeline"
)

// noName matches the labels of diarizers and of what is not speech. Speaker 1 of one recording is
// not speaker 1 of the next.
var noName = regexp.MustCompile(`(?i)^((unknown|speaker|spk|spkr|s)?[ _-]*\d*|speaker [a-z]|music|noise|silence|sil|jingle|applause|(non[ -]?)?speech|\?+)$`)

// Annotated lists the turns that an RTTM or Audacity label file names, in the audio of the same stem
// beside it. Given a folder, it takes every such pair below it, and says which ones it cannot use.
func Annotated(path string) (clips Clips, refused []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, refusal.AsInvalid(err)
	}
	var t tree
	if info.IsDir() {
		t, err = listTree(path)
	} else {
		t, err = listBeside(path)
	}
	if err != nil {
		return nil, nil, err
	}
	audioByStem := map[string]string{}
	for _, file := range t.audio {
		audioByStem[stemKey(stemOf(file))] = filepath.Join(t.root, file)
	}
	clips = Clips{}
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
		return nil, nil, refusal.Invalid("%s", cmp.Or(strings.Join(refused, "; "),
			path+" names no speaker: it needs RTTM or Audacity labels with people's names, beside audio of the same name"))
	}
	return clips, refused, nil
}

// stemKey also fits the name of a recording in RTTM.
func stemKey(stem string) string { return names.Spelling(rttm.Label(filepath.ToSlash(stem))) }

func addAnnotated(clips Clips, root, file string, audioByStem map[string]string) error {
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
			clips[name] = append(clips[name], contract.Clip{Path: audioPath, Name: fmt.Sprintf("%s (%s)", audioPath, strings.ReplaceAll(name, "/", " ")), Turns: turns})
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
	text, err := input.ReadAnnotation(file)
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

// turnsAlone gives the time in which each named person, and nobody else, speaks.
func turnsAlone(turns []timeline.Turn) map[string]span.Set {
	byLabel := map[string][]span.Span{}
	for _, turn := range turns {
		label := names.Tidy(turn.Label)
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
