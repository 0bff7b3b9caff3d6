package names

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Stem is a file's name without its folder and extension, in lower case and composed. The catalog
// stores it, so a change here needs a migration.
func Stem(path string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
}
