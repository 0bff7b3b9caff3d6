package vec

// Matrix is a view of rows of values. Rows start Stride apart, and may overlap.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix makes a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, cols, make([]float32, rows*cols)}
}

// Row is a view of one row.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Stride : i*m.Stride+m.Cols : i*m.Stride+m.Cols]
}

// Slice is a view of the rows from one up to another.
func (m Matrix) Slice(from, to int) Matrix {
	if from == to {
		return Matrix{0, m.Cols, m.Stride, nil}
	}
	return Matrix{to - from, m.Cols, m.Stride, m.Data[from*m.Stride : (to-1)*m.Stride+m.Cols]}
}

// Columns is a view of the columns from one up to another.
func (m Matrix) Columns(from, to int) Matrix {
	if m.Rows == 0 {
		return Matrix{0, to - from, m.Stride, nil}
	}
	return Matrix{m.Rows, to - from, m.Stride, m.Data[from : (m.Rows-1)*m.Stride+to]}
}

// Resize gives the matrix another shape, in the same memory if that is large enough. Its values
// are left over from earlier use.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		// The next shape is often a little larger.
		m.Data = make([]float32, rows*cols, rows*cols*9/8)
	}
	*m = Matrix{rows, cols, cols, m.Data[:rows*cols]}
}

// Append adds a copy of a row to a matrix that is not a view. The zero Matrix takes any row.
func (m *Matrix) Append(row []float32) {
	*m = Matrix{m.Rows + 1, len(row), len(row), append(m.Data, row...)}
}

// Fill sets every row to the given one.
func (m Matrix) Fill(row []float32) {
	for i := range m.Rows {
		copy(m.Row(i), row)
	}
}

// Transposed is a copy with rows and columns exchanged.
func (m Matrix) Transposed() Matrix {
	t := NewMatrix(m.Cols, m.Rows)
	// Four rows at a time make fewer scattered writes.
	i := 0
	for ; i+4 <= m.Rows; i += 4 {
		a, b, c, d := m.Row(i), m.Row(i+1), m.Row(i+2), m.Row(i+3)
		for j := range a {
			*(*[4]float32)(t.Data[j*m.Rows+i:]) = [4]float32{a[j], b[j], c[j], d[j]}
		}
	}
	for ; i < m.Rows; i++ {
		for j, v := range m.Row(i) {
			t.Data[j*m.Rows+i] = v
		}
	}
	return t
}

// The vector form of a product works on tiles of this size. Other columns are ten times slower.
const (
	tileRows = 4
	// TileCols divides the number of columns of a fast product.
	TileCols = 16
	// tileDepth keeps a strip of the right factor in the first-level cache.
	tileDepth = 256
)

// AddProduct adds a·b to dst.
func AddProduct(dst, a, b Matrix) {
	if a.Rows != dst.Rows || a.Cols != b.Rows || b.Cols != dst.Cols {
		panic("vec: shapes do not fit")
	}
	addProduct(dst, a.Data, a.Stride, 1, b)
}

// AddTransposedProduct adds aᵀ·b to dst.
func AddTransposedProduct(dst, a, b Matrix) {
	if a.Cols != dst.Rows || a.Rows != b.Rows || b.Cols != dst.Cols {
		panic("vec: shapes do not fit")
	}
	addProduct(dst, a.Data, 1, a.Stride, b)
}

func addProduct(dst Matrix, a []float32, rowStep, depthStep int, b Matrix) {
	if dst.Rows == 0 || dst.Cols == 0 || b.Rows == 0 {
		return
	}
	// The assembly checks no bounds.
	_, _, _ = dst.Row(dst.Rows-1), b.Row(b.Rows-1), a[(dst.Rows-1)*rowStep+(b.Rows-1)*depthStep]
	cols := whole(dst.Cols) &^ (TileCols - 1)
	for k := 0; k < b.Rows; k += tileDepth {
		depth := min(tileDepth, b.Rows-k)
		for j := 0; j < cols; {
			tile, tileCols := tileVector, TileCols
			if wide && cols-j >= 4*TileCols {
				tile, tileCols = wideTileVector, 4*TileCols
			}
			right := &b.Data[k*b.Stride+j]
			i := 0
			for ; i+tileRows <= dst.Rows; i += tileRows {
				tile(&dst.Data[i*dst.Stride+j], dst.Stride, &a[i*rowStep+k*depthStep], rowStep, depthStep, right, b.Stride, depth)
			}
			// With steps of zero, a tile does one row four times over.
			for ; i < dst.Rows; i++ {
				tile(&dst.Data[i*dst.Stride+j], 0, &a[i*rowStep+k*depthStep], 0, depthStep, right, b.Stride, depth)
			}
			j += tileCols
		}
	}
	if cols < dst.Cols {
		addProductPlain(dst.Columns(cols, dst.Cols), a, rowStep, depthStep, b.Columns(cols, dst.Cols))
	}
}

func addProductPlain(dst Matrix, a []float32, rowStep, depthStep int, b Matrix) {
	for i := range dst.Rows {
		row, left := dst.Row(i), a[i*rowStep:]
		k := 0
		for ; k+4 <= b.Rows; k += 4 {
			a0, a1, a2, a3 := left[k*depthStep], left[(k+1)*depthStep], left[(k+2)*depthStep], left[(k+3)*depthStep]
			b0, b1, b2, b3 := b.Row(k)[:len(row)], b.Row(k + 1)[:len(row)], b.Row(k + 2)[:len(row)], b.Row(k + 3)[:len(row)]
			for j := range row {
				row[j] += a0*b0[j] + a1*b1[j] + a2*b2[j] + a3*b3[j]
			}
		}
		for ; k < b.Rows; k++ {
			addScaledPlain(row, left[k*depthStep], b.Row(k))
		}
	}
}
