//go:build !purego

#include "textflag.h"

// func findEnds(text string, gap int, first, last byte) int
TEXT ·findEnds(SB), NOSPLIT, $0-40
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), R10
	MOVQ gap+16(FP), R9
	MOVBLZX first+24(FP), AX
	VMOVQ AX, X1
	VPBROADCASTB X1, Y1
	MOVBLZX last+25(FP), AX
	VMOVQ AX, X2
	VPBROADCASTB X2, Y2
	SUBQ R9, R10
	SUBQ $32, R10                     // where the last block starts
	ADDQ SI, R9
	XORQ DI, DI

block:
	VPCMPEQB (SI)(DI*1), Y1, Y3
	VPCMPEQB (R9)(DI*1), Y2, Y4
	VPAND Y3, Y4, Y3
	VPMOVMSKB Y3, AX
	TESTL AX, AX
	JNZ found
	CMPQ DI, R10
	JEQ none
	ADDQ $32, DI
	CMPQ DI, R10
	CMOVQGT R10, DI                   // the last block overlaps the one before
	JMP block

found:
	BSFL AX, AX
	ADDQ DI, AX
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

none:
	MOVQ $-1, ret+32(FP)
	VZEROUPPER
	RET
