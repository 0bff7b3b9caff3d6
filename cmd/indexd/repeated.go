package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// BeforeApply refuses a filter that is given twice. The parser would keep only the last, and a report would then
// look like that of both.
func (commandLine) BeforeApply(line *kong.Context) error {
	seen := map[*kong.Flag]bool{}
	for _, step := range line.Path {
		// The flags that are also parameters of the API have a json tag.
		if flag := step.Flag; flag != nil && flag.Tag.Has("json") && !flag.IsBool() && !flag.IsCumulative() {
			if seen[flag] {
				return fmt.Errorf("--%s is given more than once, but takes only one value", flag.Name)
			}
			seen[flag] = true
		}
	}
	return nil
}
