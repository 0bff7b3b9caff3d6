package whisper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// languages are the codes of Whisper's tokens. Only the large models of the third version have yue.
var languages = strings.Fields(`af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi
	hr ht hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn
	no oc pa pl ps pt ro ru sa sd si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi
	yi yo yue zh`)

// otherCodes has the standard codes of the languages that Whisper calls something else.
var otherCodes = map[string]string{"nb": "no", "jv": "jw", "fil": "tl", "cmn": "zh"}

// LanguageCode gives Whisper's code for a language that is written as de, DE, deu or de-AT.
func LanguageCode(text string) (string, error) {
	code := strings.ToLower(strings.TrimSpace(text))
	if tag, err := language.Parse(code); err == nil && !slices.Contains(languages, code) {
		if base, confidence := tag.Base(); confidence == language.Exact {
			code = cmp.Or(otherCodes[base.String()], base.String())
		}
	}
	if !slices.Contains(languages, code) {
		return "", fmt.Errorf("%.40q is not the code of a language that Whisper knows, such as en, de or sv", text)
	}
	return code, nil
}
