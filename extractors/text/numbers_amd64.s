//go:build !purego

#include "textflag.h"

// SPLAT fills a vector register with a 32-bit pattern.
#define SPLAT(pattern, register) \
	MOVL         $pattern, AX; \
	VMOVD        AX, register; \
	VPBROADCASTD register, register

// func scanNumbersAVX2(numbers *shortNumber, text *byte, fields *vector.Span, count int, tables *numberTables)
TEXT ·scanNumbersAVX2(SB), NOSPLIT, $0-40
	MOVQ numbers+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ fields+16(FP), R8
	MOVQ count+24(FP), CX
	MOVQ tables+32(FP), R9
	SPLAT(0x30303030, X8)  // '0'
	SPLAT(0xfefefefe, X9)  // '.' - '0'
	SPLAT(0x76767676, X10) // takes what is over 9 past 127
	SPLAT(0x010a010a, X11) // joins digits into pairs,
	SPLAT(0x00010064, X12) // pairs into fours,
	SPLAT(0x00012710, X13) // and fours into eights
	MOVQ $-1, R13

field:
	// The 16 bytes that end with the field, as digits, cleared before its first.
	MOVL    (R8), AX
	MOVL    4(R8), BX
	XORL    R10, R10
	CMPB    (SI)(AX*1), $'-'
	SETEQ   R10
	ADDQ    BX, AX
	VMOVDQU -16(SI)(AX*1), X0
	SUBQ    R10, BX
	DECQ    BX
	MOVQ    BX, R11
	SHRQ    $4, R11           // not 0 unless there are 1 to 16 bytes
	ANDL    $15, BX
	VPSUBB  X8, X0, X0
	VPAND   1(R9)(BX*1), X0, X0

	// Close up the first point, unless that is the last byte.
	VPCMPEQB  X9, X0, X1
	VPMOVMSKB X1, DX
	ORL       $0x8000, DX
	TZCNTL    DX, DX
	MOVL      DX, BX
	SHLL      $4, BX
	VPSHUFB   32(R9)(BX*1), X0, X0
	XORL      $15, DX              // the digits after it

	VPADDUSB   X10, X0, X1
	VPMOVMSKB  X1, BX
	VPMADDUBSW X11, X0, X0
	VPMADDWD   X12, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X13, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, R12
	SHRQ       $32, AX
	IMULQ      $100000000, R12
	ADDQ       R12, AX

	NEGQ    R10
	XORQ    R10, AX
	SUBQ    R10, AX
	SHLQ    $8, AX
	ORQ     DX, AX
	ORQ     R11, BX
	CMOVQNE R13, AX
	MOVQ    AX, (DI)

	ADDQ $8, R8
	ADDQ $8, DI
	DECQ CX
	JNZ  field
	RET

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
