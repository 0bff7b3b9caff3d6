package train

import (
	"context"
	"math"
	"math/rand/v2"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/tdnn"
	"indexd/internal/vec"
)

var voiceShapes = []tdnn.Shape{
	{Width: 7, Step: 5, Outputs: 256},
	{Width: 1, Step: 1, Outputs: 256},
	{Width: 4, Step: 2, Outputs: 256},
	{Width: 1, Step: 1, Outputs: 384},
	{Width: 1, Step: 1, Outputs: 128},
}

const (
	// voicePairs is the number of people in a batch. Each has two excerpts.
	voicePairs = 128
	// passExcerpts is the number of excerpts that go through the network together.
	passExcerpts  = 16
	excerptBlocks = 20
	// The loss multiplies cosines by sharpness. The same person's other excerpt must lead by partnerMargin.
	sharpness, partnerMargin = 18, 0.1
)

// person is a speaker played at some speed. Another speed gives another pitch and other formants,
// so it makes another person, who has the same microphone.
type person struct {
	clips []Clip
	speed float64
}

// voiceNetwork learns to tell voices apart. Summed over a second or two, its output points the
// same way for one person in any conditions, and another way for anyone else.
func voiceNetwork(ctx context.Context, c *Corpus, seed uint64, steps int, progress Progress) (tdnn.Network, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	network := tdnn.New(random, mfcc.Bands, voiceShapes...)
	learner := tdnn.NewLearner(network, shards)
	speakers := c.bySpeaker()
	var draw []int
	for i, clips := range speakers {
		// Those with more speech are drawn more often, but not in proportion.
		samples := 0
		for _, clip := range clips {
			samples += len(clip.Samples)
		}
		for range 1 + int(math.Pow(float64(samples)/rate, 0.7)) {
			draw = append(draw, i)
		}
	}
	passes := make([]voicePass, 2*voicePairs/passExcerpts)
	for i := range passes {
		passes[i].simulator = newSimulator(c, seed, uint64(1+i))
	}
	embeddings := vec.NewMatrix(2*voicePairs, network.Outputs())
	eachPass := func(do func(shard int, pass *voicePass, rows func(vec.Matrix) vec.Matrix)) {
		parallel.For(shards, func(shard int) {
			for i := shard; i < len(passes); i += shards {
				do(shard, &passes[i], func(m vec.Matrix) vec.Matrix { return m.Slice(i*passExcerpts, (i+1)*passExcerpts) })
			}
		})
	}
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress("Learning voices", step, steps)
		var batch []person
		for taken := map[int]bool{}; len(batch) < voicePairs; {
			if speaker := draw[random.IntN(len(draw))]; !taken[speaker] || len(taken) > len(speakers)/2 {
				// Each speaker makes two people, so that a microphone alone cannot tell who is who.
				slower, apart := 0.83*math.Pow(1.25, random.Float64()), 1.08+0.08*random.Float64()
				taken[speaker], batch = true, append(batch, person{speakers[speaker], slower}, person{speakers[speaker], slower * apart})
			}
		}
		for i := range passes {
			passes[i].people = batch[i*passExcerpts/2:][:passExcerpts/2]
		}
		eachPass(func(_ int, p *voicePass, rows func(vec.Matrix) vec.Matrix) { p.forward(network, rows(embeddings)) })
		slopes := contrastiveGradient(embeddings)
		eachPass(func(shard int, p *voicePass, rows func(vec.Matrix) vec.Matrix) {
			p.backward(learner.Gradients[shard], rows(slopes))
		})
		learner.Step(0.003*schedule(step, steps), 0.5)
	}
	return network, nil
}

// voicePass is a part of a batch: excerpts end to end, two of each person.
type voicePass struct {
	*simulator
	people       []person
	pass         tdnn.Pass
	input, slope vec.Matrix
	// inner is the number of an excerpt's outputs that see nothing of its neighbours.
	inner int
}

func (p *voicePass) forward(network tdnn.Network, embeddings vec.Matrix) {
	step, margin := network.Reach()
	frames := excerptBlocks * step
	p.inner = (frames - 2*margin) / step
	p.input.Resize(passExcerpts*frames, mfcc.Bands)
	for i := range passExcerpts {
		who := p.people[i/2]
		x := p.excerpt(who.clips[p.IntN(len(who.clips))], who.speed*p.between(0.985, 1.015), p.samplesFor(frames))
		if p.chance(0.75) {
			x = p.degrade(x, conditions{musicBed: p.chance(0.2), narrow: p.chance(0.17)})
		}
		bands, energy := p.features(x, 2.5)
		input := p.input.Slice(i*frames, (i+1)*frames)
		mfcc.Level(input, p.repitch(bands, p.logBetween(0.9, 1.11)), energy, depth)
		mfcc.Centre(input, centreBlocks)
	}
	out := p.pass.Forward(network, p.input)
	p.slope.Resize(out.Rows, out.Cols)
	clear(embeddings.Data)
	for i := range passExcerpts {
		for row := range p.inner {
			vec.AddScaled(embeddings.Row(i), 1, out.Row(i*excerptBlocks+row))
		}
	}
}

func (p *voicePass) backward(gradient *tdnn.Gradient, slopes vec.Matrix) {
	clear(p.slope.Data)
	for i := range passExcerpts {
		p.slope.Slice(i*excerptBlocks, i*excerptBlocks+p.inner).Fill(slopes.Row(i))
	}
	gradient.Backward(&p.pass, p.input, p.slope)
}

// contrastiveGradient is the gradient of a softmax loss in which each row must pick the other row of its pair, by
// cosine, from all rows. It scales the rows to unit length.
func contrastiveGradient(embeddings vec.Matrix) vec.Matrix {
	n := embeddings.Rows
	lengths := make([]float32, n)
	for i := range n {
		lengths[i] = vec.Normalize(embeddings.Row(i))
	}
	choices := vec.NewMatrix(n, n)
	vec.AddProduct(choices, embeddings, embeddings.Transposed())
	for i := range n {
		row := choices.Row(i)
		row[i], row[i^1] = -1, row[i^1]-partnerMargin
		vec.Scale(row, sharpness)
		vec.Scale(row, 1/vec.Exp(row, vec.Max(row)))
		row[i^1]--
	}
	slopes := vec.NewMatrix(n, embeddings.Cols)
	vec.AddProduct(slopes, choices, embeddings)
	vec.AddTransposedProduct(slopes, choices, embeddings)
	for i := range n {
		vec.AddScaled(slopes.Row(i), -vec.Dot(slopes.Row(i), embeddings.Row(i)), embeddings.Row(i))
		vec.Scale(slopes.Row(i), 1/max(lengths[i], 1e-3))
	}
	return slopes
}
