package train

import (
	"math/rand/v2"
	"slices"
	"testing"

	"indexd/internal/vec"
	"indexd/speakers"
)

func TestRemovingWearKeepsPeopleApart(t *testing.T) {
	const size = 192
	random := rand.New(rand.NewPCG(1, 1))
	unit := func() []float32 {
		x := make([]float32, size)
		for i := range x {
			x[i] = float32(random.NormFloat64())
		}
		vec.Normalize(x)
		return x
	}
	hiss, line := unit(), unit()
	person := func() (takes vec.Matrix) {
		voice := unit()
		takes.Append(voice)
		for _, wear := range [][]float32{hiss, line} {
			worn := slices.Clone(voice)
			vec.AddScaled(worn, 1+random.Float32(), wear)
			vec.Normalize(worn)
			takes.Append(worn)
		}
		return takes
	}
	people := make([]vec.Matrix, 500)
	for i := range people {
		people[i] = person()
	}
	if few := wearDirections(people[:LeastSpeakers-1]); few != nil {
		t.Errorf("too few speakers gave %d directions", len(few))
	}

	parts, a, b := speakers.Parts{WearDirections: wearDirections(people[LeastSpeakers:])}, person(), person()
	for take := range a.Rows {
		for _, embedding := range [][]float32{a.Row(take), b.Row(take)} {
			parts.RemoveWear(embedding)
			vec.Normalize(embedding)
		}
		if same, other := vec.Dot(a.Row(take), a.Row(0)), vec.Dot(a.Row(take), b.Row(take)); same < 0.95 || other > 0.25 {
			t.Errorf("take %d has a cosine of %g with the clean one, and of %g with another person's", take, same, other)
		}
	}
}

func TestTheBuiltInModelHasTheCalibrationOfNewModels(t *testing.T) {
	if speakers.Default().Calibration != calibration() {
		t.Error("the weights have changed since the built-in model was made")
	}
}
