package segment

// Run is the blocks from one up to another, which all have one label.
type Run[T comparable] struct {
	From, To int
	Label    T
}

// Runs divides labels where they change.
func Runs[T comparable](labels []T) []Run[T] {
	var runs []Run[T]
	for block, label := range labels {
		if block == 0 || label != labels[block-1] {
			runs = append(runs, Run[T]{block, block, label})
		}
		runs[len(runs)-1].To++
	}
	return runs
}
