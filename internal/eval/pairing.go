package eval

import "math"

// maxWeightMatching returns the greatest total weight of a one-to-one matching of rows with columns, by the Hungarian
// method. Weights are keyed by row and column, and are not negative.
func maxWeightMatching(rows, columns int, weights map[[2]int]int) int {
	weight := func(row, column int) int { return weights[[2]int{row, column}] }
	if rows > columns {
		rows, columns = columns, rows
		weight = func(row, column int) int { return weights[[2]int{column, row}] }
	}
	const free = -1
	// The extra column holds the row that is being placed.
	entry := columns
	rowPotential, columnPotential := make([]int, rows), make([]int, columns+1)
	owner, previous, slack := make([]int, columns+1), make([]int, columns), make([]int, columns)
	for c := range owner {
		owner[c] = free
	}
	for row := range rows {
		owner[entry] = row
		visited := make([]bool, columns+1)
		for c := range slack {
			slack[c] = math.MaxInt
		}
		at := entry
		for owner[at] != free {
			visited[at] = true
			next := free
			for c := range columns {
				if visited[c] {
					continue
				}
				if cost := -weight(owner[at], c) - rowPotential[owner[at]] - columnPotential[c]; cost < slack[c] {
					slack[c], previous[c] = cost, at
				}
				if next == free || slack[c] < slack[next] {
					next = c
				}
			}
			step := slack[next]
			for c, seen := range visited {
				if seen {
					rowPotential[owner[c]] += step
					columnPotential[c] -= step
				} else {
					slack[c] -= step
				}
			}
			at = next
		}
		for ; at != entry; at = previous[at] {
			owner[at] = owner[previous[at]]
		}
	}
	total := 0
	for c, row := range owner[:columns] {
		if row != free {
			total += weight(row, c)
		}
	}
	return total
}
