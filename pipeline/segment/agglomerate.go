package segment

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

// agglomerate merges the two nearest of n items until want groups are left or, if want is 0,
// until no distance is negative. It gives each item the first item of its group.
func agglomerate(n, want int, distance func(a, b int) float64, merge func(into, from int)) []int {
	gone := float32(math.Inf(-1))
	groups, nearness := make([]int, n), make([][]float32, n)
	for b := range n {
		groups[b], nearness[b] = b, make([]float32, b)
		for a := range b {
			nearness[b][a] = float32(-distance(a, b))
		}
	}
	for left := n; left > max(want, 1); left-- {
		from, best := 0, gone
		for b, row := range nearness {
			if nearest := vec.Max(row); nearest > best {
				from, best = b, nearest
			}
		}
		if best == gone || want == 0 && best <= 0 {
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
