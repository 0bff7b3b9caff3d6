package speakers

import "indexd/internal/vec"

// WearDirection is one way in which noise, a room or a line moves the speaker network's embeddings.
type WearDirection struct {
	// Measure's dot product with an embedding says how far it lies along Change. The two are not parallel, so that the
	// measure can ignore how people differ.
	Measure, Change []float32
}

// RemoveWear takes the WearDirections out of an embedding, or out of a sum of embeddings.
func (p *Parts) RemoveWear(embedding []float32) {
	for _, d := range p.WearDirections {
		vec.AddScaled(embedding, -vec.Dot(d.Measure, embedding), d.Change)
	}
}
