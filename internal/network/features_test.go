package network

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

// The reference is three frames of the probe from kaldi-native-fbank 1.23.0, with 80 bins and no dither.
func TestFilterBanksMatchKaldi(t *testing.T) {
	data, err := os.ReadFile("testdata/kaldi-native-fbank.json")
	if err != nil {
		t.Fatal(err)
	}
	var want map[int][bands]float64
	if err := json.Unmarshal(data, &want); err != nil || len(want) != 3 {
		t.Fatalf("%d reference frames: %v", len(want), err)
	}
	got := filterBanks(probe(), 1)
	if got.Rows != 198 {
		t.Fatalf("%d frames, want 198", got.Rows)
	}
	for frame, energies := range want {
		for band, energy := range energies {
			if value := float64(got.Row(frame)[band]); math.Abs(value-energy) > 2e-3 {
				t.Errorf("frame %d, band %d: %.4f, want %.4f", frame, band, value, energy)
			}
		}
	}
}

func TestFeaturesFillWholeSteps(t *testing.T) {
	signal := slices.Repeat(probe(), 3)
	for heard, want := range map[int]int{23: 200, 198: 200, 200: 200, 225: 200, 226: 400, 400: 400, 426: 600} {
		input := features(signal[:frameSize+(heard-1)*frameHop])
		if input.Rows != want {
			t.Errorf("%d frames became %d, want %d", heard, input.Rows, want)
		}
		if heard < want && !slices.Equal(input.Row(heard), input.Row(0)) {
			t.Errorf("%d frames are not followed by the first again", heard)
		}
	}
}
