// Package contract declares the requests and answers that the commands, the pages and the JSON API
// exchange with the archive. Programs depend on their JSON form, which openapi.yaml describes.
package contract

// Input past a limit is refused.
const (
	MaxNameLength = 200  // characters of a name, an alias, a group or a station
	MaxTextLength = 4000 // characters of a note or a title
	MaxAliases    = 50
	// MaxClips and MaxSpans are for one enrolment and one correction.
	MaxClips = 1000
	MaxSpans = 50_000
	// MaxClipSeconds is the longest clip that is enrolled or searched for.
	MaxClipSeconds = 30 * 60
	// MaxAnnotationBytes is the largest RTTM, label or CSV file.
	MaxAnnotationBytes = 64 << 20
	DefaultPageSize    = 50
	MaxPageSize        = 10_000
)

// Page selects part of a list. A Limit of 0 means DefaultPageSize.
type Page struct{ Offset, Limit int }

// PageOf cuts a page from a whole list.
func PageOf[T any](list []T, page Page) []T {
	return list[min(page.Offset, len(list)):min(page.Offset+page.Limit, len(list))]
}

// A backup and an exported library are zip files. Each is recognised by a member of this name.
const (
	BackupMember  = "catalog.db"
	LibraryMember = "library.json"
)
