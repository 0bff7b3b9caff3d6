package names

import (
	"slices"
	"strings"

	"github.com/blevesearch/bleve/v2/search"
)

// Near lists the names that a misspelt one may mean, the nearest first: those that differ from it in up to
// a third of the letters, as a whole or in one word, and those that hold it or lie within it.
func Near(typed string, known []string) []string {
	const most = 5
	query, distances := newName(typed), map[string]int{}
	var near []string
	for _, text := range known {
		name := newName(text)
		if _, listed := distances[text]; listed || name.letters == "" || query.letters == "" {
			continue
		}
		distances[text] = search.LevenshteinDistance(query.letters, name.letters)
		alike := resembles(query.letters, name.letters) || strings.Contains(name.letters, query.letters) || strings.Contains(query.letters, name.letters)
		for _, word := range query.words {
			alike = alike || len(word) > 2 && slices.ContainsFunc(name.words, func(other string) bool { return resembles(word, other) })
		}
		if alike {
			near = append(near, text)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distances[a] - distances[b] })
	return near[:min(most, len(near))]
}

func resembles(a, b string) bool {
	return search.LevenshteinDistance(a, b) <= (max(len(a), len(b))+2)/3
}
