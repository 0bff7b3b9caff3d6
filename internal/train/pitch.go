package train

import (
	"math"
	"sync"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// envelopeCepstra hold a spectrum's formants. The others hold the harmonics of the pitch.
const envelopeCepstra = 18

// envelope takes log energies to their smooth part.
var envelope = sync.OnceValue(func() vec.Matrix {
	dct := mfcc.DCT(mfcc.Bands, 0, envelopeCepstra)
	return product(dct, dct.Transposed())
})

// repitch moves the harmonics by a factor and leaves the formants, as a raised voice does.
func (s *simulator) repitch(bands vec.Matrix, factor float64) vec.Matrix {
	shift := vec.NewMatrix(mfcc.Bands, mfcc.Bands)
	for band := range mfcc.Bands {
		from := float64(band)
		// Higher bands are too wide to show harmonics.
		if hertz := s.bank.Hertz(from); hertz < 1500 {
			from = max(0, s.bank.Position(hertz/factor))
		}
		whole, part := math.Modf(from)
		shift.Row(int(whole))[band] = float32(1 - part)
		shift.Row(min(int(whole)+1, mfcc.Bands-1))[band] += float32(part)
	}
	// envelope + (identity - envelope)·shift
	transform := vec.NewMatrix(mfcc.Bands, mfcc.Bands)
	vec.AddProduct(transform, envelope(), shift)
	vec.Scale(transform.Data, -1)
	vec.AddScaled(transform.Data, 1, shift.Data)
	vec.AddScaled(transform.Data, 1, envelope().Data)
	out := vec.NewMatrix(bands.Rows, bands.Cols)
	vec.AddProduct(out, bands, transform)
	return out
}
