//go:build !purego

#include "textflag.h"

// func findInBlocks(nibbles *[8][16]byte, width int, text string) int
TEXT ·findInBlocks(SB), NOSPLIT, $0-40
	MOVQ nibbles+0(FP), R8
	MOVQ width+8(FP), R9
	MOVQ text_base+16(FP), SI
	MOVQ text_len+24(FP), R10
	SUBQ R9, R10
	SUBQ $31, R10                     // where the last block starts
	MOVQ $0x8040201008040201, AX
	VMOVQ AX, X1
	VPBROADCASTQ X1, Y1               // the bit for each high nibble
	MOVQ $0x0707070707070707, AX
	VMOVQ AX, X2
	VPBROADCASTQ X2, Y2
	VPXOR Y3, Y3, Y3
	XORQ DI, DI

block:
	VPXOR Y0, Y0, Y0                  // the starts that are ruled out
	LEAQ (SI)(DI*1), BX
	MOVQ R8, DX
	MOVQ R9, CX

offset:
	VMOVDQU (BX), Y4
	VBROADCASTI128 (DX), Y5
	VPSHUFB Y4, Y5, Y5
	VPSRLW $4, Y4, Y4
	VPAND Y2, Y4, Y4
	VPSHUFB Y4, Y1, Y4
	VPAND Y4, Y5, Y5
	VPCMPEQB Y3, Y5, Y5
	VPOR Y5, Y0, Y0
	INCQ BX
	ADDQ $16, DX
	DECQ CX
	JNZ offset

	VPMOVMSKB Y0, AX
	XORL $-1, AX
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
