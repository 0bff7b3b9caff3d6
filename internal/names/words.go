package names

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Tidy is a name as it is stored: composed, with single spaces.
func Tidy(name string) string { return norm.NFC.String(strings.Join(strings.Fields(name), " ")) }

// Spelling is equal for names that differ only in letter case and spacing.
func Spelling(name string) string { return cases.Fold().String(Tidy(name)) }

// PathKey is equal for a path as it is typed and as macOS saves it, with accents apart from their letters.
func PathKey(path string) string { return norm.NFC.String(filepath.Clean(path)) }

// Key is equal for names that differ only in case, accents, punctuation and word order.
func Key(name string) string {
	return strings.Join(slices.Sorted(slices.Values(nameWords(name))), " ")
}

// nameWords are the words of a name, with no case or accents.
func nameWords(name string) []string {
	bare := strings.Map(func(r rune) rune {
		// The marks of Indic scripts and Thai are letters in their own right, and stay.
		accent := unicode.Is(unicode.Mn, r) && r < 0x0700
		if accent || strings.ContainsRune("'’ʼ`", r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(name)))
	folded := strings.ToLower(string(asciifolding.New().Filter([]byte(norm.NFC.String(bare)))))
	return strings.FieldsFunc(folded, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// Words are the words of a title or a file name. Digits part from letters, and scripts that
// are written with no spaces give a word per character.
func Words(text string) []string {
	var words []string
	for _, word := range nameWords(text) {
		start, previous := 0, rune(0)
		for i, r := range word {
			if i > 0 && (unicode.IsDigit(r) != unicode.IsDigit(previous) || Unspaced(r) || Unspaced(previous)) {
				words, start = append(words, word[start:i]), i
			}
			previous = r
		}
		words = append(words, word[start:])
	}
	return words
}

// Unspaced reports a letter of a script that is written with no spaces between words.
func Unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// oneTypo reports that one letter added, dropped, changed or swapped turns a into b. A number has
// no typos: Caller 12 is not Caller 13.
func oneTypo(a, b string) bool {
	if max(len(a)-len(b), len(b)-len(a)) > 4 {
		return false
	}
	long, short := []rune(a), []rune(b)
	if len(long) < len(short) {
		long, short = short, long
	}
	for len(short) > 0 && long[0] == short[0] {
		long, short = long[1:], short[1:]
	}
	for len(short) > 0 && long[len(long)-1] == short[len(short)-1] {
		long, short = long[:len(long)-1], short[:len(short)-1]
	}
	swapped := len(long) == 2 && len(short) == 2 && long[0] == short[1] && long[1] == short[0]
	return (len(long) == 1 || swapped) && !slices.ContainsFunc(long, unicode.IsDigit) && !slices.ContainsFunc(short, unicode.IsDigit)
}

// SortKey puts names in alphabetical order, whatever their case and accents.
func SortKey(name string) string { return strings.Join(nameWords(name), " ") }
