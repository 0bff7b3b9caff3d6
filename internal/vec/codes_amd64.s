#include "textflag.h"

// WEIGH leaves in AX the counts in Y0 (high against high in even words, low against low in odd
// ones) and Y1 (high against low), weighted 4, 1 and 2.
#define WEIGH \
	VEXTRACTI128 $1, Y0, X2; \
	VEXTRACTI128 $1, Y1, X3; \
	VPADDQ       X2, X0, X0; \
	VPADDQ       X3, X1, X1; \
	VMOVQ        X0, BX; \
	VPEXTRQ      $1, X0, AX; \
	LEAQ         (AX)(BX*4), AX; \
	VMOVQ        X1, BX; \
	LEAQ         (AX)(BX*2), AX; \
	VPEXTRQ      $1, X1, BX; \
	LEAQ         (AX)(BX*2), AX; \
	VZEROUPPER

// func differingByCount(a, b *byte, n int) int
TEXT ·differingByCount(SB), NOSPLIT, $0-32
	MOVQ  a+0(FP), SI
	MOVQ  b+8(FP), DI
	MOVQ  n+16(FP), CX
	XORQ  AX, AX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	VMOVDQU64 (SI)(AX*1), Z2
	VMOVDQU64 (DI)(AX*1), Z3
	VPSHUFD   $0x4e, Z3, Z4
	VPXORQ    Z2, Z3, Z3
	VPXORQ    Z2, Z4, Z4
	VPOPCNTQ  Z3, Z3
	VPOPCNTQ  Z4, Z4
	VPADDQ    Z3, Z0, Z0
	VPADDQ    Z4, Z1, Z1
	ADDQ      $64, AX
	CMPQ      AX, CX
	JLT       loop

	VEXTRACTI64X4 $1, Z0, Y2
	VEXTRACTI64X4 $1, Z1, Y3
	VPADDQ        Y2, Y0, Y0
	VPADDQ        Y3, Y1, Y1
	WEIGH
	MOVQ          AX, ret+24(FP)
	RET

// The number of bits in each nibble.
DATA nibbleBits<>+0(SB)/8, $0x0302020102010100
DATA nibbleBits<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleBits<>(SB), RODATA|NOPTR, $16

// COUNT adds the bits in each word of x to sum.
#define COUNT(x, sum) \
	VPSRLW  $4, x, Y5; \
	VPAND   Y7, x, x; \
	VPAND   Y7, Y5, Y5; \
	VPSHUFB x, Y6, x; \
	VPSHUFB Y5, Y6, Y5; \
	VPADDB  Y5, x, x; \
	VPSADBW Y8, x, x; \
	VPADDQ  x, sum, sum

// func differingByTable(a, b *byte, n int) int
TEXT ·differingByTable(SB), NOSPLIT, $0-32
	MOVQ           a+0(FP), SI
	MOVQ           b+8(FP), DI
	MOVQ           n+16(FP), CX
	VBROADCASTI128 nibbleBits<>(SB), Y6
	MOVQ           $0x0f, AX
	VMOVQ          AX, X7
	VPBROADCASTB   X7, Y7
	XORQ           AX, AX
	VPXOR          Y0, Y0, Y0
	VPXOR          Y1, Y1, Y1
	VPXOR          Y8, Y8, Y8

loop:
	VMOVDQU (SI)(AX*1), Y2
	VMOVDQU (DI)(AX*1), Y3
	VPSHUFD $0x4e, Y3, Y4
	VPXOR   Y2, Y3, Y3
	VPXOR   Y2, Y4, Y4
	COUNT(Y3, Y0)
	COUNT(Y4, Y1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     loop

	WEIGH
	MOVQ AX, ret+24(FP)
	RET

// func dotBytesVector(a, b *byte, n int) int32
TEXT ·dotBytesVector(SB), NOSPLIT, $0-28
	MOVQ  a+0(FP), SI
	MOVQ  b+8(FP), DI
	MOVQ  n+16(FP), CX
	XORQ  AX, AX
	VPXOR Y0, Y0, Y0

loop:
	VPMOVSXBW (SI)(AX*1), Y1
	VPMOVSXBW (DI)(AX*1), Y2
	VPMADDWD  Y1, Y2, Y1
	VPADDD    Y1, Y0, Y0
	ADDQ      $16, AX
	CMPQ      AX, CX
	JLT       loop

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVL         AX, ret+24(FP)
	RET
