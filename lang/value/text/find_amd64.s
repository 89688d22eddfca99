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

// The bit for each high nibble, then masks of the low nibble and of the top bit.
DATA maskConstants<>+0(SB)/8, $0x8040201008040201
DATA maskConstants<>+8(SB)/4, $0x0f0f0f0f
DATA maskConstants<>+12(SB)/4, $0x80808080
GLOBL maskConstants<>(SB), RODATA|NOPTR, $16

#define MEMBERS(offset, result) \
	VMOVDQU offset(SI), Y5; \
	VPXOR Y4, Y5, Y6; \
	VPSHUFB Y6, Y1, Y6; \
	VPSHUFB Y5, Y0, Y7; \
	VPOR Y6, Y7, Y7; \
	VPSRLW $4, Y5, Y5; \
	VPAND Y3, Y5, Y5; \
	VPSHUFB Y5, Y2, Y5; \
	VPAND Y5, Y7, Y7; \
	VPCMPEQB Y5, Y7, Y7; \
	VPMOVMSKB Y7, result

// func mask64(nibbles *[2][16]byte, text *byte) uint64
TEXT ·mask64(SB), NOSPLIT, $0-24
	MOVQ nibbles+0(FP), DX
	MOVQ text+8(FP), SI
	VBROADCASTI128 (DX), Y0
	VBROADCASTI128 16(DX), Y1
	VPBROADCASTQ maskConstants<>+0(SB), Y2
	VPBROADCASTD maskConstants<>+8(SB), Y3
	VPBROADCASTD maskConstants<>+12(SB), Y4
	MEMBERS(0, AX)
	MEMBERS(32, BX)
	SHLQ $32, BX
	ORQ BX, AX
	MOVQ AX, ret+16(FP)
	VZEROUPPER
	RET
