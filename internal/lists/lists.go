// Package lists has the few operations on slices that the standard library lacks.
package lists

import "slices"

// Map converts each item. It never returns nil, so that an empty list is [] in JSON.
func Map[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// TrueFirst compares two booleans for a sort in which true comes before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Top keeps the first N items, by Order, of any number that are added.
type Top[T any] struct {
	N     int
	Order func(a, b T) int
	kept  []T
	full  bool
}

// Add offers an item.
func (t *Top[T]) Add(item T) {
	if t.full && t.Order(item, t.kept[t.N-1]) >= 0 {
		return
	}
	if t.kept = append(t.kept, item); len(t.kept) >= 2*t.N {
		t.kept, t.full = t.Sorted(), true
	}
}

// Sorted returns the items that were kept, in order.
func (t *Top[T]) Sorted() []T {
	slices.SortFunc(t.kept, t.Order)
	return t.kept[:min(t.N, len(t.kept))]
}
