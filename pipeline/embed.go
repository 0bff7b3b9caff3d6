package pipeline

import (
	"context"

	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// embed has the network hear the probes, and gives each of their blocks the embedding.
func (p *passage) embed(ctx context.Context, network speakers.Embedder, probes []segment.Run[int]) error {
	for _, probe := range probes {
		if err := ctx.Err(); err != nil {
			return err
		}
		embedding, err := network.Embed(p.slice(probe.From, probe.To).Samples)
		if err != nil {
			return err
		}
		if p.Embeddings.Rows == 0 {
			p.Embeddings = vec.NewMatrix(p.blocks(), len(embedding))
		}
		p.Embeddings.Slice(probe.From, probe.To).Fill(embedding)
	}
	return nil
}
