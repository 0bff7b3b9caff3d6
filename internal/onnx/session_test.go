package onnx

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func needRuntime(t *testing.T) string {
	t.Helper()
	path := os.Getenv(LibraryVariable)
	if path == "" {
		t.Skip(`needs ONNX Runtime: run eval "$(.ci/test-network)"`)
	}
	return path
}

// negation is an ONNX file that computes y = -x, for floats of any shape.
func negation() []byte {
	var g Graph
	g.Node("Neg", nil, []string{Input[float32](&g, "x")}, "y")
	g.Output("y")
	return g.Model()
}

func openNegation(t *testing.T) *Session {
	t.Helper()
	session, err := Open(negation())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func vector(name string, size int, value float32) []Tensor {
	return []Tensor{NewTensor(name, slices.Repeat([]float32{value}, size), size)}
}

func TestAGraphWithConstantsAttributesAndSeveralTypesRuns(t *testing.T) {
	needRuntime(t)
	var g Graph
	x := g.Op("Cast", Attributes{"to": TypeOf[float32]()}, Input[int8](&g, "x"))
	sum := g.Op("Add", nil, g.Op("Transpose", Attributes{"perm": []int{1, 0}}, x), Constant(&g, []float32{0.5, -10}, 2))
	g.Node("LeakyRelu", Attributes{"alpha": 0.25}, []string{sum}, "y")
	g.Node("ArgMax", Attributes{"axis": -1, "keepdims": 0}, []string{sum}, "largest")
	g.Output("y")
	g.Output("largest")
	session, err := Open(g.Model())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	y, largest := make([]float32, 4), make([]int64, 2)
	err = session.Run([]Tensor{NewTensor("x", []int8{1, 2, 6, 20}, 2, 2)}, []Tensor{NewTensor("y", y, 2, 2), NewTensor("largest", largest, 2)})
	if err != nil || !slices.Equal(y, []float32{1.5, -1, 2.5, 10}) || !slices.Equal(largest, []int64{0, 1}) {
		t.Errorf("got %v and %v: %v", y, largest, err)
	}
}

func TestConcurrentRunsKeepTheirOwnData(t *testing.T) {
	needRuntime(t)
	session := openNegation(t)
	var group sync.WaitGroup
	for caller := range 8 {
		group.Go(func() {
			for size := 1; size < 200; size++ {
				value := float32(caller*1000 + size)
				y := make([]float32, size)
				if err := session.Run(vector("x", size, value), []Tensor{NewTensor("y", y, size)}); err != nil || !slices.Equal(y, slices.Repeat([]float32{-value}, size)) {
					t.Errorf("the negation of %v is %v: %v", value, y, err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestMisuseIsAnError(t *testing.T) {
	needRuntime(t)
	for _, model := range []string{"", "<html>Not found</html>"} {
		if _, err := Open([]byte(model)); err == nil || errors.Is(err, ErrNoRuntime) {
			t.Errorf("opening %q: %v", model, err)
		}
	}
	session := openNegation(t)
	for want, tensors := range map[string][2][]Tensor{
		"feats":            {vector("feats", 3, 1), vector("y", 3, 0)},
		"shape":            {vector("x", 3, 1), vector("y", 2, 0)},
		"empty":            {vector("x", 0, 1), vector("y", 3, 0)},
		"not enough space": {{NewTensor("x", make([]float32, 3), 9)}, vector("y", 9, 0)},
	} {
		if err := session.Run(tensors[0], tensors[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	session.Close()
	if err := session.Run(vector("x", 1, 1), vector("y", 1, 0)); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
