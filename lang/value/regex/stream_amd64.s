//go:build !purego

#include "textflag.h"

DATA backward<>+0(SB)/8, $0x08090a0b0c0d0e0f
DATA backward<>+8(SB)/8, $0x0001020304050607
GLOBL backward<>(SB), RODATA|NOPTR, $16

// For each high nibble, its bit in a table of nibbles.
DATA nibbleBits<>+0(SB)/8, $0x8040201008040201
DATA nibbleBits<>+8(SB)/8, $0x8040201008040201
GLOBL nibbleBits<>(SB), RODATA|NOPTR, $16

DATA lowNibble<>+0(SB)/4, $0x0f0f0f0f
GLOBL lowNibble<>(SB), RODATA|NOPTR, $4

DATA topBit<>+0(SB)/4, $0x80808080
GLOBL topBit<>(SB), RODATA|NOPTR, $4

// func classifyAVX512(dst []uint64, nibbles *[64][2][16]byte, classes int, codes []byte)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ nibbles+24(FP), R8
	MOVQ classes+32(FP), R9
	MOVQ codes_base+40(FP), SI
	MOVQ codes_len+48(FP), R10
	MOVQ R10, R11
	SHRQ $3, R11                      // the bytes of a stream
	VBROADCASTI32X4 backward<>(SB), Z0
	VBROADCASTI32X4 nibbleBits<>(SB), Z1
	VPBROADCASTD lowNibble<>(SB), Z2
	VPBROADCASTD topBit<>(SB), Z3

word:
	VMOVDQU64 (SI), Z4
	VPSHUFB Z0, Z4, Z4
	VSHUFI64X2 $0x1B, Z4, Z4, Z4      // the codes, last first
	VPXORQ Z3, Z4, Z5                 // a lookup gives 0 where the top bit is set
	VPSRLW $4, Z4, Z6
	VPANDQ Z2, Z6, Z6
	VPSHUFB Z6, Z1, Z6
	MOVQ DI, BX
	MOVQ R8, DX
	MOVQ R9, CX

class:
	VBROADCASTI32X4 (DX), Z7
	VBROADCASTI32X4 16(DX), Z8
	VPSHUFB Z4, Z7, Z7
	VPSHUFB Z5, Z8, Z8
	VPORQ Z7, Z8, Z7
	VPTESTMB Z6, Z7, K1
	KMOVQ K1, (BX)
	ADDQ R11, BX
	ADDQ $32, DX
	DECQ CX
	JNZ class

	ADDQ $64, SI
	ADDQ $8, DI
	SUBQ $64, R10
	JNZ word
	VZEROUPPER
	RET

// func classifyAVX2(dst []uint64, nibbles *[64][2][16]byte, classes int, codes []byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ nibbles+24(FP), R8
	MOVQ classes+32(FP), R9
	MOVQ codes_base+40(FP), SI
	MOVQ codes_len+48(FP), R10
	MOVQ R10, R11
	SHRQ $3, R11
	VBROADCASTI128 backward<>(SB), Y0
	VBROADCASTI128 nibbleBits<>(SB), Y1
	VPBROADCASTD lowNibble<>(SB), Y2
	VPBROADCASTD topBit<>(SB), Y3
	XORQ R12, R12

half:
	VMOVDQU (SI), Y4
	VPSHUFB Y0, Y4, Y4
	VPERMQ $0x4E, Y4, Y4
	VPXOR Y3, Y4, Y5
	VPSRLW $4, Y4, Y6
	VPAND Y2, Y6, Y6
	VPSHUFB Y6, Y1, Y6
	MOVQ R12, BX
	XORQ $4, BX                       // the first half of the codes is the upper one of the word
	ADDQ DI, BX
	MOVQ R8, DX
	MOVQ R9, CX

class:
	VBROADCASTI128 (DX), Y7
	VBROADCASTI128 16(DX), Y8
	VPSHUFB Y4, Y7, Y7
	VPSHUFB Y5, Y8, Y8
	VPOR Y7, Y8, Y7
	VPAND Y6, Y7, Y7
	VPCMPEQB Y6, Y7, Y7
	VPMOVMSKB Y7, AX
	MOVL AX, (BX)
	ADDQ R11, BX
	ADDQ $32, DX
	DECQ CX
	JNZ class

	ADDQ $32, SI
	ADDQ $4, R12
	SUBQ $32, R10
	JNZ half
	VZEROUPPER
	RET

// func markOneBeforeAVX2(dst, next, members, others []uint64)
TEXT ·markOneBeforeAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ next_base+24(FP), SI
	MOVQ members_base+48(FP), BX
	MOVQ others_base+72(FP), DX
	XORQ AX, AX

words:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 8(SI)(AX*8), Y1
	VPADDQ Y0, Y0, Y0
	VPSRLQ $63, Y1, Y1
	VPOR Y0, Y1, Y0
	VPAND (BX)(AX*8), Y0, Y0
	VPOR (DX)(AX*8), Y0, Y0
	VMOVDQU Y0, (DI)(AX*8)
	ADDQ $4, AX
	CMPQ AX, CX
	JLT words
	VZEROUPPER
	RET
