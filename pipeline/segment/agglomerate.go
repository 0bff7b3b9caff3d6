package segment

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

// agglomerate is agglomerative clustering of n items. It merges until want groups are left or, if want is 0, until no
// distance is negative. For each item it returns the first item of its group.
func agglomerate(n, want int, distance func(a, b int) float64, merge func(into, from int)) []int {
	if want == 0 {
		return mergeNearest(n, 1, 0, distance, merge)
	}
	return mergeNearest(n, want, float32(math.Inf(1)), distance, merge)
}

// mergeNearest merges while more than the fewest groups are left and a distance is under the limit.
func mergeNearest(n, fewest int, limit float32, distance func(a, b int) float64, merge func(into, from int)) []int {
	gone := float32(math.Inf(-1))
	groups, nearness := make([]int, n), make([][]float32, n)
	for b := range n {
		groups[b], nearness[b] = b, make([]float32, b)
		for a := range b {
			nearness[b][a] = float32(-distance(a, b))
		}
	}
	for left := n; left > fewest; left-- {
		from, best := 0, gone
		for b, row := range nearness {
			if nearest := vec.Max(row); nearest > best {
				from, best = b, nearest
			}
		}
		if best <= -limit {
			break
		}
		into := slices.Index(nearness[from], best)
		merge(into, from)
		nearness[from] = nil
		for item, group := range groups {
			if group == from {
				groups[item] = into
			} else if group == item && item != into {
				nearness[max(item, into)][min(item, into)] = float32(-distance(into, item))
				if item > from {
					nearness[item][from] = gone
				}
			}
		}
	}
	return groups
}
