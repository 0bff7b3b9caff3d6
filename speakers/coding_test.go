package speakers

import (
	"math/rand/v2"
	"testing"

	"indexd/internal/vec"
)

func TestCodingsKeepDirections(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for c, least := range map[coding]float32{twoBits{}: 0.93, signedBytes{}: 0.999} {
		const dims = 1024
		var coded [2][]byte
		for i := range coded {
			vector := make([]float32, dims)
			for d := range vector {
				vector[d] = float32(random.NormFloat64() / 1000)
			}
			coded[i] = make([]byte, c.size(dims))
			c.encode(coded[i], vector)
			decoded := c.decode(coded[i])
			vec.Normalize(vector)
			vec.Normalize(decoded)
			if cosine := vec.Dot(vector, decoded); cosine < least {
				t.Errorf("%T keeps a cosine of %g", c, cosine)
			}
		}
		if got, want := c.dot(coded[0], coded[1]), vec.Dot(c.decode(coded[0]), c.decode(coded[1])); got != want {
			t.Errorf("%T: the product is %g, want %g", c, got, want)
		}
	}
}
