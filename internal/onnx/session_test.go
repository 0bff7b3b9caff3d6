package onnx

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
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
	number := func(field protowire.Number, value uint64) string {
		return string(protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value))
	}
	text := func(field protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), value))
	}
	floats := text(2, text(1, number(1, float32Elements)))
	node := text(1, "x") + text(2, "y") + text(4, "Neg")
	graph := text(1, node) + text(2, "negation") + text(11, text(1, "x")+floats) + text(12, text(1, "y")+floats)
	irVersion, operatorSet := number(1, 7), text(8, number(2, 13))
	return []byte(irVersion + text(7, graph) + operatorSet)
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

func vector(name string, size int, value float32) Tensor {
	return Tensor{Name: name, Shape: []int64{int64(size)}, Data: slices.Repeat([]float32{value}, size)}
}

func TestConcurrentRunsKeepTheirOwnData(t *testing.T) {
	needRuntime(t)
	session := openNegation(t)
	var group sync.WaitGroup
	for caller := range 8 {
		group.Go(func() {
			for size := 1; size < 200; size++ {
				value := float32(caller*1000 + size)
				y := vector("y", size, 0)
				if err := session.Run(vector("x", size, value), y); err != nil || !slices.Equal(y.Data, vector("", size, -value).Data) {
					t.Errorf("the negation of %v is %v: %v", value, y.Data, err)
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
	for want, tensors := range map[string][2]Tensor{
		"feats":            {vector("feats", 3, 1), vector("y", 3, 0)},
		"shape":            {vector("x", 3, 1), vector("y", 2, 0)},
		"empty":            {vector("x", 0, 1), vector("y", 3, 0)},
		"not enough space": {{Name: "x", Shape: []int64{9}, Data: make([]float32, 3)}, vector("y", 9, 0)},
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
