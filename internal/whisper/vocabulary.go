package whisper

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// vocabulary is the meaning of each token. The exported fields are read from the SettingsFile.
type vocabulary struct {
	Start        int `json:"decoder_start_token_id"`
	End          int `json:"eos_token_id"`
	NoTimestamps int `json:"no_timestamps_token_id"`
	Tasks        struct {
		Transcribe int `json:"transcribe"`
	} `json:"task_to_id"`
	// LanguageTokens have names such as <|en|>.
	LanguageTokens map[string]int `json:"lang_to_id"`
	// Suppressed are brackets, notes and other signs of what is not speech.
	Suppressed []int `json:"suppress_tokens"`
	// AlignmentHeads are pairs of a layer and a head.
	AlignmentHeads [][2]int `json:"alignment_heads"`

	// pieces has the bytes of each token of text. Those all come before End.
	pieces []string
}

func readVocabulary(dir string, tokens int) (*vocabulary, error) {
	v := &vocabulary{}
	var spellings map[string]int
	for name, into := range map[string]any{SettingsFile: v, VocabularyFile: &spellings} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, into); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
	}
	special := append(slices.Collect(maps.Values(v.LanguageTokens)), v.Start, v.End, v.NoTimestamps, v.Tasks.Transcribe)
	if len(v.LanguageTokens) == 0 || slices.Min(special) < 1 || slices.Max(special) >= tokens {
		return nil, fmt.Errorf("%s does not describe a multilingual Whisper", filepath.Join(dir, SettingsFile))
	}
	v.Suppressed = slices.DeleteFunc(v.Suppressed, func(token int) bool { return token < 0 || token >= v.End })
	v.pieces = make([]string, v.End)
	bytes := bytesOfLetters()
	for spelling, token := range spellings {
		if token >= 0 && token < v.End {
			var piece []byte
			for _, letter := range spelling {
				piece = append(piece, bytes[letter])
			}
			v.pieces[token] = string(piece)
		}
	}
	return v, nil
}

// bytesOfLetters undoes the way in which the vocabulary spells bytes. One that prints in Latin-1 stands
// for itself, and the others have the code points from 256 on.
func bytesOfLetters() map[rune]byte {
	bytes, next := map[rune]byte{}, rune(256)
	for r := range rune(256) {
		if r > ' ' && r < 0x7f || r > 0xa0 && r != 0xad {
			bytes[r] = byte(r)
		} else {
			bytes[next], next = byte(r), next+1
		}
	}
	return bytes
}

// noSpeech is the token that follows Start when nobody speaks.
func (v *vocabulary) noSpeech() int { return v.NoTimestamps - 1 }

func (v *vocabulary) languageToken(code string) (token int, known bool) {
	token, known = v.LanguageTokens["<|"+code+"|>"]
	return token, known
}

func languageCode(tokenName string) string { return strings.Trim(tokenName, "<|>") }
