package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"indexd/speakers"
)

// pair is two voices, by their places, from different recordings.
type pair struct {
	a, b int
	same bool
	// sample is set if a is one. Such pairs, though fewer, weigh as much in all as the others.
	sample bool
	kind   int
	terms  speakers.Terms
}

func pairUp(model *speakers.Model, voices []voice) []pair {
	var pairs []pair
	for b, second := range voices {
		for a, first := range voices[:b] {
			if first.recording != second.recording {
				kind, terms := model.Terms(first.print, second.print)
				pairs = append(pairs, pair{a, b, first.person == second.person, first.recording == "", kind, terms})
			}
		}
	}
	return pairs
}

const (
	// prior puts the fit's attention where names are decided.
	prior = 0.01
	// ridge steadies the weights of a kind that has few pairs of one person.
	ridge = 1e-7
	folds = 5
)

// fit is logistic regression, by Newton's method, on the pairs of one kind.
func fit(pairs []pair, kind int) (weights speakers.Terms) {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.kind != kind })
	counts := map[[2]bool]float64{}
	for _, p := range pairs {
		counts[[2]bool{p.same, p.sample}]++
	}
	const n = len(weights)
	for range 40 {
		slope, curvature := make([]float64, n), mat.NewSymDense(n, nil)
		for i, weight := range weights {
			slope[i] = ridge * weight
			curvature.SetSym(i, i, ridge)
		}
		for _, p := range pairs {
			share, truth := 1-prior, 0.0
			if p.same {
				share, truth = prior, 1
			}
			share /= counts[[2]bool{p.same, p.sample}]
			chance := 1 / (1 + (1-prior)/prior*math.Exp(-floats.Dot(weights[:], p.terms[:])))
			floats.AddScaled(slope, share*(chance-truth), p.terms[:])
			curvature.SymRankOne(curvature, share*chance*(1-chance), mat.NewVecDense(n, p.terms[:]))
		}
		var step mat.VecDense
		if step.SolveVec(curvature, mat.NewVecDense(n, slope)) != nil {
			break
		}
		floats.AddScaled(weights[:], -1/max(2, step.Norm(2)), step.RawVector().Data)
	}
	return weights
}

func report(pairs []pair, voices []voice) {
	fold := func(v int) uint32 { return crc32.ChecksumIEEE([]byte(voices[v].person)) % folds }
	enrolled := map[string]bool{}
	for _, v := range voices {
		enrolled[v.person] = enrolled[v.person] || v.recording == ""
	}
	samples := slices.IndexFunc(voices, func(v voice) bool { return v.recording != "" })
	candidates := make([][]speakers.Candidate, len(voices))
	for kind := range speakers.Kinds {
		if weights := fit(pairs, kind); weights != (speakers.Terms{}) {
			fmt.Printf("kind %d: %.2f\n", kind, weights)
		}
		for held := range uint32(folds) {
			weights := fit(slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return fold(p.a) == held || fold(p.b) == held }), kind)
			for _, p := range pairs {
				if p.kind == kind && p.sample && fold(p.b) == held {
					candidates[p.b] = append(candidates[p.b], speakers.Candidate{Speaker: int64(p.a), Score: floats.Dot(weights[:], p.terms[:])})
				}
			}
		}
	}
	named, right, due := 0, 0, 0
	for i, v := range voices[samples:] {
		if enrolled[v.person] {
			due++
		}
		if verdict := speakers.Decide(candidates[samples+i], samples); verdict.Outcome == speakers.Labelled {
			if named++; voices[verdict.Speaker].person == v.person {
				right++
			}
		}
	}
	fmt.Printf("With each voice's speaker left out of the fit: %d voices named, %d rightly, of %d by enrolled people.\n", named, right, due)
}
