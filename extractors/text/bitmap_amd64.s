//go:build !purego

#include "textflag.h"

// TOPBITS stores the top bits of the 64 bytes in lo and hi as word CX of a bitmap.
#define TOPBITS(lo, hi, bitmap) \
	VPMOVMSKB lo, AX; \
	VPMOVMSKB hi, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, AX; \
	MOVQ      AX, (bitmap)(CX*8)

#define MATCH(wanted, bitmap) \
	VPCMPEQB Y0, wanted, Y2; \
	VPCMPEQB Y1, wanted, Y3; \
	TOPBITS(Y2, Y3, bitmap)

// func classifyAVX2(maps *classes, text *byte, wanted *[4]byte, first, end int) int
TEXT ·classifyAVX2(SB), NOSPLIT, $0-48
	MOVQ         maps+0(FP), AX
	MOVQ         0(AX), R8
	MOVQ         24(AX), R9
	MOVQ         48(AX), R10
	MOVQ         72(AX), R11
	MOVQ         96(AX), R12
	MOVQ         wanted+16(FP), AX
	VPBROADCASTB 0(AX), Y4
	VPBROADCASTB 1(AX), Y5
	VPBROADCASTB 2(AX), Y6
	VPBROADCASTB 3(AX), Y7
	MOVQ         first+24(FP), CX
	MOVQ         CX, SI
	SHLQ         $6, SI
	ADDQ         text+8(FP), SI
	XORL         DX, DX // every match of the last wanted byte
	XORL         DI, DI // every high byte

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MATCH(Y4, R8)
	MATCH(Y5, R9)
	MATCH(Y6, R10)
	MATCH(Y7, R11)
	ORQ     AX, DX
	TOPBITS(Y0, Y1, R12)
	ORQ     AX, DI
	ADDQ    $64, SI
	INCQ    CX
	CMPQ    CX, end+32(FP)
	JLT     block

	XORL AX, AX
	NEGQ DI // sets the carry unless it is 0
	ADCQ AX, AX
	NEGQ DX
	ADCQ AX, AX
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

// func classifyAVX512(maps *classes, text *byte, wanted *[4]byte, first, end int) int
TEXT ·classifyAVX512(SB), NOSPLIT, $0-48
	MOVQ         maps+0(FP), AX
	MOVQ         0(AX), R8
	MOVQ         24(AX), R9
	MOVQ         48(AX), R10
	MOVQ         72(AX), R11
	MOVQ         96(AX), R12
	MOVQ         wanted+16(FP), AX
	VPBROADCASTB 0(AX), Z4
	VPBROADCASTB 1(AX), Z5
	VPBROADCASTB 2(AX), Z6
	VPBROADCASTB 3(AX), Z7
	MOVQ         first+24(FP), CX
	MOVQ         CX, SI
	SHLQ         $6, SI
	ADDQ         text+8(FP), SI
	KXORQ        K6, K6, K6
	KXORQ        K7, K7, K7

block:
	VMOVDQU8 (SI), Z0
	VPCMPEQB Z0, Z4, K1
	VPCMPEQB Z0, Z5, K2
	VPCMPEQB Z0, Z6, K3
	VPCMPEQB Z0, Z7, K4
	VPMOVB2M Z0, K5
	KMOVQ    K1, (R8)(CX*8)
	KMOVQ    K2, (R9)(CX*8)
	KMOVQ    K3, (R10)(CX*8)
	KMOVQ    K4, (R11)(CX*8)
	KMOVQ    K5, (R12)(CX*8)
	KORQ     K4, K6, K6
	KORQ     K5, K7, K7
	ADDQ     $64, SI
	INCQ     CX
	CMPQ     CX, end+32(FP)
	JLT      block

	KMOVQ K6, DX
	KMOVQ K7, DI
	XORL AX, AX
	NEGQ DI // sets the carry unless it is 0
	ADCQ AX, AX
	NEGQ DX
	ADCQ AX, AX
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

// TAKE stores the position of the lowest bit of AX, and clears the bit.
#define TAKE(offset) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, offset(R8)

// func listPositionsBMI(list *uint32, words *uint64, count int, base uint32, expected int) int
TEXT ·listPositionsBMI(SB), NOSPLIT, $0-48
	MOVQ list+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX
	MOVQ expected+32(FP), R10

word:
	MOVQ    (SI), AX
	MOVQ    DI, R8
	POPCNTQ AX, R9
	LEAQ    (DI)(R9*4), DI
	CMPQ    R9, R10
	CMOVQLT R10, R9

two:
	TAKE(0)
	TAKE(4)
	ADDQ $8, R8
	SUBQ $2, R9
	JGT  two

	ADDQ $8, SI
	ADDL $64, DX
	DECQ CX
	JNZ  word

	SUBQ list+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+40(FP)
	RET

// LOOKUP stores the positions of a byte's bits, and some excess.
#define LOOKUP(at) \
	MOVBLZX at(SI), AX; \
	POPCNTL AX, BX; \
	SHLL    $5, AX; \
	VPADDD  (R8)(AX*1), Y0, Y2; \
	VMOVDQU Y2, (DI); \
	VPADDD  Y1, Y0, Y0; \
	LEAQ    (DI)(BX*4), DI

// func listPositionsAVX2(list *uint32, words *uint64, count int, base uint32, table *[256][8]uint32) int
TEXT ·listPositionsAVX2(SB), NOSPLIT, $0-48
	MOVQ         list+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         count+16(FP), CX
	MOVQ         table+32(FP), R8
	MOVL         base+24(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1

word:
	LOOKUP(0)
	LOOKUP(1)
	LOOKUP(2)
	LOOKUP(3)
	LOOKUP(4)
	LOOKUP(5)
	LOOKUP(6)
	LOOKUP(7)
	ADDQ $8, SI
	DECQ CX
	JNZ  word

	SUBQ list+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+40(FP)
	VZEROUPPER
	RET

// func listPositionsAVX512(list *uint32, words *uint64, count int, base uint32, expected int, offsets *[64]byte) int
TEXT ·listPositionsAVX512(SB), NOSPLIT, $0-56
	MOVQ         list+0(FP), DI
	MOVQ         words+8(FP), SI
	MOVQ         count+16(FP), CX
	MOVL         base+24(FP), AX
	VPBROADCASTD AX, Z3
	MOVL         $64, AX
	VPBROADCASTD AX, Z4
	MOVQ         expected+32(FP), R10
	MOVQ         offsets+40(FP), AX
	VMOVDQU8     (AX), Z0

word:
	KMOVQ       (SI), K1
	VMOVDQA64   Z0, Z1
	VPCOMPRESSB Z0, K1, Z1
	MOVQ        DI, R8
	POPCNTQ     (SI), R9
	LEAQ        (DI)(R9*4), DI
	CMPQ        R9, R10
	CMOVQLT     R10, R9

sixteen:
	VPMOVZXBD X1, Z2
	VPADDD    Z3, Z2, Z2
	VMOVDQU32 Z2, (R8)
	SUBQ      $16, R9
	JLE       next
	VALIGND   $4, Z1, Z1, Z1
	ADDQ      $64, R8
	JMP       sixteen

next:
	VPADDD Z4, Z3, Z3
	ADDQ   $8, SI
	DECQ   CX
	JNZ    word

	SUBQ list+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+48(FP)
	VZEROUPPER
	RET
