package segment

import (
	"math"
	"slices"
	"testing"
)

func TestAgglomerateStopsAtACountOrADistance(t *testing.T) {
	for want, groups := range map[int][]int{
		0: {0, 1, 0, 3, 1},
		1: {0, 0, 0, 0, 0},
		2: {0, 0, 0, 3, 0},
		4: {0, 1, 0, 3, 4},
		9: {0, 1, 2, 3, 4},
	} {
		places := []float64{0, 10, 1, 50, 12}
		got := agglomerate(len(places), want,
			func(a, b int) float64 { return math.Abs(places[a]-places[b]) - 5 },
			func(into, from int) { places[into] = (places[into] + places[from]) / 2 })
		if !slices.Equal(got, groups) {
			t.Errorf("want %d: groups %v, not %v", want, got, groups)
		}
	}
}
