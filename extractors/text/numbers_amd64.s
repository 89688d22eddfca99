//go:build !purego

#include "textflag.h"

// LOAD fills a register with the 16 bytes that end each of four fields, two spans apart.
#define LOAD(at, x, z) \
	MOVL         at(R8), AX; \
	ADDL         (at+4)(R8), AX; \
	VMOVDQU      -16(SI)(AX*1), x; \
	MOVL         (at+16)(R8), AX; \
	ADDL         (at+20)(R8), AX; \
	VINSERTI32X4 $1, -16(SI)(AX*1), z, z; \
	MOVL         (at+32)(R8), AX; \
	ADDL         (at+36)(R8), AX; \
	VINSERTI32X4 $2, -16(SI)(AX*1), z, z; \
	MOVL         (at+48)(R8), AX; \
	ADDL         (at+52)(R8), AX; \
	VINSERTI32X4 $3, -16(SI)(AX*1), z, z

// DIGITS turns four fields into digits, cleared up to their first. It sums
// in marks the digits after each point, and 128 for a minus.
#define DIGITS(z, pick, marks) \
	VPSHUFB    pick, Z5, Z4; \
	VPCMPUB    $2, Z4, Z19, K1; \
	VPSUBB.Z   Z16, z, K1, z; \
	VPCMPEQB   Z4, Z21, K2; \
	VPCMPEQB   z, Z18, K2, K2; \
	VPCMPEQB   z, Z17, K3; \
	VMOVDQU8.Z Z20, K3, marks; \
	VMOVDQU8   Z26, K2, marks; \
	VMOVDQU8   Z23, K2, z; \
	VPSADBW    Z23, marks, marks

// JOIN closes up the points and joins the digits into fours. What is no digit stays in excess.
#define JOIN(z, pick, excess) \
	VPSHUFB    pick, Z7, Z4; \
	VPCMPUB    $6, Z4, Z20, K1; \
	VPSHUFB    Z22, z, K1, z; \
	VPSUBUSB   Z25, z, excess; \
	VPMADDUBSW Z27, z, z; \
	VPMADDWD   Z28, z, z

#define BYTES(pattern, register) \
	MOVL         $pattern, AX; \
	VPBROADCASTD AX, register

#define WORDS(number, register) \
	MOVQ         $number, AX; \
	VPBROADCASTQ AX, register

// It takes the even fields of eight in Z0 and the odd ones in Z1, so that joining the two puts them in order.
//
// func scanNumbersAVX512(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *laneTables)
TEXT ·scanNumbersAVX512(SB), NOSPLIT, $0-40
	MOVQ            numbers+0(FP), DI
	MOVQ            text+8(FP), SI
	MOVQ            fields+16(FP), R8
	MOVQ            count+24(FP), CX
	MOVQ            tables+32(FP), R9
	VBROADCASTI32X4 0(R9), Z19
	VBROADCASTI32X4 16(R9), Z20
	VBROADCASTI32X4 32(R9), Z21
	VBROADCASTI32X4 48(R9), Z22
	BYTES(0x30303030, Z16)     // '0'
	BYTES(0xfefefefe, Z17)     // '.' - '0'
	BYTES(0xfdfdfdfd, Z18)     // '-' - '0'
	BYTES(0, Z23)              // also picks the even field's word of a lane,
	BYTES(0x08080808, Z24)     // and this the odd one's
	BYTES(0x09090909, Z25)
	BYTES(0x80808080, Z26)
	BYTES(0x010a010a, Z27)
	BYTES(0x00010064, Z28)
	BYTES(0x00012710, Z29)
	WORDS(100000000, Z30)
	WORDS(-1, Z31)
	WORDS(15, Z8)

eight:
	VPSRLQ $32, (R8), Z5 // the lengths
	LOAD(0, X0, Z0)
	LOAD(8, X1, Z1)
	DIGITS(Z0, Z23, Z2)
	DIGITS(Z1, Z24, Z3)

	VPUNPCKLQDQ Z3, Z2, Z6
	VPUNPCKHQDQ Z3, Z2, Z7
	VPADDQ      Z7, Z6, Z6
	VPTESTMQ    Z26, Z6, K4 // the negative
	VPANDNQ     Z6, Z26, Z6 // the scales
	VPADDQ      Z31, Z6, Z7 // less one, so that a scale of 0 moves nothing
	JOIN(Z0, Z23, Z2)
	JOIN(Z1, Z24, Z3)

	VPACKUSDW Z1, Z0, Z0
	VPMADDWD  Z29, Z0, Z0
	VPMULUDQ  Z30, Z0, Z1
	VPSRLQ    $32, Z0, Z0
	VPADDQ    Z1, Z0, Z0
	VPSUBQ    Z0, Z23, K4, Z0
	VPSLLQ    $8, Z0, Z0
	VPORQ     Z6, Z0, Z0

	VPADDQ      Z31, Z5, Z5
	VPANDNQ     Z5, Z8, Z5         // not 0 unless there are 1 to 16 bytes
	VPUNPCKLQDQ Z3, Z2, Z6
	VPUNPCKHQDQ Z3, Z2, Z7
	VPTERNLOGQ  $0xfe, Z7, Z6, Z5
	VPTESTMQ    Z5, Z5, K1
	VMOVDQA64   Z31, K1, Z0
	VMOVDQU64   Z0, (DI)

	ADDQ $64, R8
	ADDQ $64, DI
	SUBQ $8, CX
	JNZ  eight
	VZEROUPPER
	RET

// AVX2 takes the same steps on four fields. It has too few registers for these constants.
#define FOUR(name, word) \
	DATA  name<>+0(SB)/8, $word; \
	DATA  name<>+8(SB)/8, $word; \
	DATA  name<>+16(SB)/8, $word; \
	DATA  name<>+24(SB)/8, $word; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

FOUR(zeros, 0x3030303030303030)
FOUR(points, 0xfefefefefefefefe)
FOUR(minuses, 0xfdfdfdfdfdfdfdfd)
FOUR(topBits, 0x8080808080808080)
FOUR(oddField, 0x0808080808080808)
FOUR(nines, 0x0909090909090909)
FOUR(intoPairs, 0x010a010a010a010a)
FOUR(intoFours, 0x0001006400010064)
FOUR(intoEights, 0x0001271000012710)
FOUR(eightDigits, 100000000)
FOUR(scaleBits, 127)

#define LOAD2(at, x, y) \
	MOVL        at(R8), AX; \
	ADDL        (at+4)(R8), AX; \
	VMOVDQU     -16(SI)(AX*1), x; \
	MOVL        (at+16)(R8), AX; \
	ADDL        (at+20)(R8), AX; \
	VINSERTI128 $1, -16(SI)(AX*1), y, y

#define DIGITS2(y, pick, marks) \
	VPSHUFB  pick, Y5, Y4; \
	VPCMPGTB Y8, Y4, Y6; \
	VPSUBB   zeros<>(SB), y, y; \
	VPAND    Y6, y, y; \
	VPCMPEQB Y9, Y4, Y4; \
	VPCMPEQB minuses<>(SB), y, Y6; \
	VPAND    Y6, Y4, Y4; \
	VPCMPEQB points<>(SB), y, marks; \
	VPANDN   y, Y4, y; \
	VPAND    Y8, marks, marks; \
	VPAND    topBits<>(SB), Y4, Y4; \
	VPOR     Y4, marks, marks; \
	VPSADBW  Y11, marks, marks

#define JOIN2(y, pick, excess) \
	VPSHUFB    pick, Y7, Y4; \
	VPCMPGTB   Y4, Y8, Y4; \
	VPADDB     Y10, Y4, Y4; \
	VPSHUFB    Y4, y, y; \
	VPSUBUSB   nines<>(SB), y, excess; \
	VPMADDUBSW intoPairs<>(SB), y, y; \
	VPMADDWD   intoFours<>(SB), y, y

// func scanNumbersAVX2(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *laneTables)
TEXT ·scanNumbersAVX2(SB), NOSPLIT, $0-40
	MOVQ           numbers+0(FP), DI
	MOVQ           text+8(FP), SI
	MOVQ           fields+16(FP), R8
	MOVQ           count+24(FP), CX
	MOVQ           tables+32(FP), R9
	VBROADCASTI128 16(R9), Y8
	VBROADCASTI128 32(R9), Y9
	VBROADCASTI128 64(R9), Y10
	VPXOR          Y11, Y11, Y11
	VMOVDQU        oddField<>(SB), Y12
	VPCMPEQB       Y13, Y13, Y13
	VMOVDQU        scaleBits<>(SB), Y14

four:
	VMOVDQU (R8), Y5
	VPSRLQ  $32, Y5, Y5 // the lengths
	LOAD2(0, X0, Y0)
	LOAD2(8, X1, Y1)
	DIGITS2(Y0, Y11, Y2)
	DIGITS2(Y1, Y12, Y3)

	VPUNPCKLQDQ Y3, Y2, Y6
	VPUNPCKHQDQ Y3, Y2, Y7
	VPADDQ      Y7, Y6, Y6
	VPCMPGTQ    Y14, Y6, Y15 // the negative
	VPADDQ      Y13, Y6, Y7
	VPAND       Y14, Y6, Y6  // the scales
	VPAND       Y14, Y7, Y7  // less one, so that a scale of 0 moves nothing
	JOIN2(Y0, Y11, Y2)
	JOIN2(Y1, Y12, Y3)

	VPACKUSDW Y1, Y0, Y0
	VPMADDWD  intoEights<>(SB), Y0, Y0
	VPMULUDQ  eightDigits<>(SB), Y0, Y1
	VPSRLQ    $32, Y0, Y0
	VPADDQ    Y1, Y0, Y0
	VPXOR     Y15, Y0, Y0
	VPSUBQ    Y15, Y0, Y0
	VPSLLQ    $8, Y0, Y0
	VPOR      Y6, Y0, Y0

	VPADDQ      Y13, Y5, Y5
	VPSRLQ      $4, Y5, Y5 // not 0 unless there are 1 to 16 bytes
	VPUNPCKLQDQ Y3, Y2, Y6
	VPUNPCKHQDQ Y3, Y2, Y7
	VPOR        Y6, Y5, Y5
	VPOR        Y7, Y5, Y5
	VPCMPEQQ    Y11, Y5, Y5
	VPXOR       Y13, Y5, Y5
	VPOR        Y5, Y0, Y0
	VMOVDQU     Y0, (DI)

	ADDQ $32, R8
	ADDQ $32, DI
	SUBQ $4, CX
	JNZ  four
	VZEROUPPER
	RET
