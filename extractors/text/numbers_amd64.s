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
