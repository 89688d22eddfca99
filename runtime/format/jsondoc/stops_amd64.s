//go:build !purego

#include "textflag.h"

#define EACH(pattern, x, y) \
	MOVL         $pattern, AX; \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// MARK stores the stops of 32 bytes. With a sign, those that are not ASCII are less than a space too.
#define MARK(from, to) \
	VMOVDQU   from(SI), Y0; \
	VPCMPEQB  Y0, Y4, Y1; \
	VPCMPEQB  Y0, Y5, Y2; \
	VPCMPGTB  Y0, Y6, Y0; \
	VPOR      Y1, Y2, Y1; \
	VPOR      Y1, Y0, Y0; \
	VPMOVMSKB Y0, AX; \
	MOVL      AX, to(DI)

// func markAVX2(marks, text *byte, size int)
TEXT ·markAVX2(SB), NOSPLIT, $0-24
	MOVQ marks+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ size+16(FP), CX
	EACH(0x22, X4, Y4) // a double quote
	EACH(0x5c, X5, Y5) // a backslash
	EACH(0x20, X6, Y6) // a space

block:
	MARK(0, 0)
	MARK(32, 4)
	ADDQ $64, SI
	ADDQ $8, DI
	SUBQ $64, CX
	JNZ  block
	VZEROUPPER
	RET
