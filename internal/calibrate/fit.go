package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"indexd/speakers"
)

// pair is a voice and a sample, with whether they are the same person.
type pair struct {
	group string
	same  bool
	kind  int
	terms speakers.Terms
}

// factor is the weight of one term, to be fitted. speakers.ByKind says how it applies to each kind of pair.
type factor struct {
	name string
	term int
}

func factorsOf(model *speakers.Model) []factor {
	factors := []factor{
		{"WideView", speakers.WideView}, {"BrevityTerm", speakers.BrevityTerm}, {"ChannelTerm", speakers.ChannelTerm},
		{"ReliabilityTerm", speakers.ReliabilityTerm}, {"ConstantTerm", speakers.ConstantTerm},
	}
	if model.Neural() {
		return append(factors, factor{"NarrowView", speakers.NarrowView}, factor{"NeuralLikenessTerm", speakers.NeuralLikenessTerm})
	}
	return append(factors, factor{"SketchView", speakers.SketchView})
}

// prior is the share of the total weight that same-person pairs get. It makes the fit most accurate near the threshold
// for labelling.
const prior = 0.01

// ridge is the L2 penalty. It keeps a weight stable when the pairs say little about it.
const ridge = 1e-6

// fit is logistic regression, by Newton's method.
func fit(factors []factor, pairs []pair) (result speakers.Terms) {
	n := len(factors)
	values, counts := mat.NewDense(len(pairs), n, nil), map[bool]float64{}
	for i, p := range pairs {
		counts[p.same]++
		for j, f := range factors {
			var alone speakers.Terms
			alone[f.term] = 1
			weights := speakers.ByKind(alone, alone)[p.kind]
			values.Set(i, j, floats.Dot(weights[:], p.terms[:]))
		}
	}
	weights := make([]float64, n)
	for range 80 {
		slope, curvature := make([]float64, n), mat.NewSymDense(n, nil)
		for i, weight := range weights {
			slope[i] = ridge * weight
			curvature.SetSym(i, i, ridge)
		}
		for i, p := range pairs {
			share, truth := (1-prior)/counts[false], 0.0
			if p.same {
				share, truth = prior/counts[true], 1
			}
			chance := 1 / (1 + (1-prior)/prior*math.Exp(-floats.Dot(weights, values.RawRowView(i))))
			floats.AddScaled(slope, share*(chance-truth), values.RawRowView(i))
			curvature.SymRankOne(curvature, share*chance*(1-chance), values.RowView(i))
		}
		var step mat.VecDense
		if step.SolveVec(curvature, mat.NewVecDense(n, slope)) != nil {
			break
		}
		floats.AddScaled(weights, -1/max(2, step.Norm(2)), step.RawVector().Data)
	}
	for i, f := range factors {
		result[f.term] = weights[i]
	}
	return result
}
