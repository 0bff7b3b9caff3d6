// Package input checks what users send against the limits of the contract.
package input

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"indexd/internal/contract"
	"indexd/internal/names"
	"indexd/internal/refusal"
)

// CheckPage refuses a page that is out of range, and gives one with no limit the default size.
func CheckPage(p *contract.Page) error {
	if p.Offset < 0 || p.Offset > 1<<30 || p.Limit < 0 || p.Limit > contract.MaxPageSize {
		return refusal.Invalid("the limit must be from 1 to %d, and the offset from 0 to %d", contract.MaxPageSize, 1<<30)
	}
	p.Limit = cmp.Or(p.Limit, contract.DefaultPageSize)
	return nil
}

// CheckText refuses text that has more than limit characters, or holds control characters.
func CheckText(what, text string, limit int) error {
	if length := utf8.RuneCountInString(text); length > limit {
		return refusal.Invalid("the %s has %d characters, and the limit is %d", what, length, limit)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return refusal.Invalid("the %s %q holds characters that are not text", what, text)
	}
	return nil
}

// CleanLine is CheckText for one line, which it returns with single spaces.
func CleanLine(what, text string, limit int) (string, error) {
	if err := CheckText(what, text, limit); err != nil {
		return "", err
	}
	return names.Tidy(text), nil
}

// ReadAnnotation reads an RTTM, label or CSV file into memory, unless it is too large.
func ReadAnnotation(r io.Reader) (io.Reader, error) {
	text, err := io.ReadAll(io.LimitReader(r, contract.MaxAnnotationBytes+1))
	if len(text) > contract.MaxAnnotationBytes {
		err = fmt.Errorf("the file is larger than the limit of %d MB", contract.MaxAnnotationBytes>>20)
	}
	return bytes.NewReader(text), err
}
