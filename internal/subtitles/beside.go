package subtitles

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"indexd/internal/names"
)

// kinds are the words that players and download tools add to the name of a subtitle file.
var kinds = []string{"forced", "foreign", "default", "sdh", "cc", "auto", "orig", "und", "sub", "subs", "subtitles", "captions", "transcript"}

// Beside reports whether a subtitle file is named after a recording in the same folder, as talk.srt, talk.en.srt and
// talk.mp4.en.forced.srt are after talk.mp4. language is the code of two letters that the name gives, or empty.
func Beside(mediaPath, subtitlePath string) (language string, belongs bool) {
	if norm.NFC.String(filepath.Dir(mediaPath)) != norm.NFC.String(filepath.Dir(subtitlePath)) {
		return "", false
	}
	for _, r := range readings(subtitlePath) {
		if r.name == names.Stem(mediaPath) || r.name == fold(filepath.Base(mediaPath)) {
			return r.language, true
		}
	}
	return "", false
}

// Stems lists the names.Stem of every recording that a subtitle file could be Beside.
func Stems(subtitlePath string) []string {
	var stems []string
	for _, r := range readings(subtitlePath) {
		stems = append(stems, r.name, withoutExtension(r.name))
	}
	return slices.Compact(stems)
}

// reading is one way to divide a subtitle file's name into that of a recording and what was added to it.
type reading struct{ name, language string }

// readings lists the longest name first.
func readings(subtitlePath string) []reading {
	all := []reading{{name: names.Stem(subtitlePath)}}
	for {
		last := all[len(all)-1]
		added := strings.TrimPrefix(filepath.Ext(last.name), ".")
		code, isLanguage := LanguageCode(added)
		if slices.Contains(kinds, added) {
			code = ""
		} else if !isLanguage {
			return all
		}
		// The first language counts, because "hi" in talk.en.hi.srt means hearing impaired.
		all = append(all, reading{withoutExtension(last.name), cmp.Or(code, last.language)})
	}
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func fold(name string) string { return norm.NFC.String(strings.ToLower(name)) }

// languageTag allows a script and a region after the language, but no longer words, as in "de-noised".
var languageTag = regexp.MustCompile(`^([a-zA-Z]{2,3})(?:[-_][a-zA-Z0-9]{2,4})*$`)

// LanguageCode gives the two letters for a code such as en, eng, ger or en-GB. Languages that have no code of two
// letters are refused, because nearly any three letters, such as "old" or "wav", are the code of one.
func LanguageCode(text string) (code string, ok bool) {
	m := languageTag.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return "", false
	}
	tag, err := language.Parse(m[1])
	base, confidence := tag.Base()
	// The library prefers "fil" to Tagalog's code of two letters.
	if code = strings.Replace(base.String(), "fil", "tl", 1); err != nil || confidence != language.Exact || len(code) != 2 {
		return "", false
	}
	return code, true
}
