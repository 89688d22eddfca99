//go:build !purego

#include "textflag.h"

// These are the passes of scan.go over eight words at once, and the check of utf8.go over a block.

// func findLineEndsAVX512(ends, separators, rowEnds *uint64, count int) (lines int, afterCR uint64)
TEXT ·findLineEndsAVX512(SB), NOSPLIT, $0-48
	MOVQ   ends+0(FP), R8
	MOVQ   separators+8(FP), R9
	MOVQ   rowEnds+16(FP), R10
	XORL   CX, CX
	VPXORQ Z4, Z4, Z4 // the CRs before
	VPXORQ Z5, Z5, Z5 // the counts

eight:
	MOVQ       56(R9)(CX*8), DX
	VMOVDQU64  (R8)(CX*8), Z0
	VMOVDQU64  (R9)(CX*8), Z1
	VMOVDQU64  (R10)(CX*8), Z2
	VALIGNQ    $7, Z4, Z1, Z3
	VPSHLDQ    $1, Z3, Z1, Z3
	VMOVDQA64  Z1, Z4
	VPANDNQ    Z2, Z3, Z3
	VPORQ      Z1, Z3, Z3          // the line ends
	VPTERNLOGQ $0xfe, Z0, Z2, Z1
	VPANDNQ    Z0, Z2, Z0
	VPORQ      Z3, Z0, Z0
	VMOVDQU64  Z0, (R8)(CX*8)
	VMOVDQU64  Z1, (R9)(CX*8)
	VMOVDQU64  Z3, (R10)(CX*8)
	VPOPCNTQ   Z3, Z3
	VPADDQ     Z3, Z5, Z5
	ADDQ       $8, CX
	CMPQ       CX, count+24(FP)
	JLT        eight

	VALIGNQ $4, Z5, Z5, Z0
	VPADDQ  Z0, Z5, Z5
	VALIGNQ $2, Z5, Z5, Z0
	VPADDQ  Z0, Z5, Z5
	VALIGNQ $1, Z5, Z5, Z0
	VPADDQ  Z0, Z5, Z5
	VMOVQ   X5, lines+32(FP)
	SHRQ    $63, DX
	MOVQ    DX, afterCR+40(FP)
	VZEROUPPER
	RET

#define SPREAD(shift) \
	VPSLLQ $shift, Z1, Z2; \
	VPXORQ Z2, Z1, Z1

#define CARRY(shift) \
	MOVL AX, BX; \
	SHLL $shift, BX; \
	XORL BX, AX

// func applyQuotesAVX512(maps *[5]*uint64, count int, state *quoteState) (done int)
TEXT ·applyQuotesAVX512(SB), NOSPLIT, $0-32
	MOVQ         maps+0(FP), AX
	MOVQ         0(AX), R8           // quotes
	MOVQ         8(AX), R9           // separators
	MOVQ         16(AX), R10         // ends
	MOVQ         24(AX), R11         // rowEnds
	MOVQ         32(AX), R12         // escapes
	MOVQ         state+16(FP), SI
	MOVQ         0(SI), DX
	ANDL         $1, DX              // whether a quote is open
	VPBROADCASTQ 8(SI), Z7
	VPSLLQ       $63, Z7, Z7         // the closing quotes before
	VPTERNLOGQ   $0xff, Z8, Z8, Z8
	XORL         CX, CX

eight:
	VMOVDQU64 (R8)(CX*8), Z0
	VMOVDQA64 Z0, Z1
	SPREAD(1)
	SPREAD(2)
	SPREAD(4)
	SPREAD(8)
	SPREAD(16)
	SPREAD(32)
	VPMOVQ2M  Z1, K1
	KMOVB     K1, AX
	ADDL      AX, AX
	CARRY(1)
	CARRY(2)
	CARRY(4)
	MOVL      DX, BX
	NEGL      BX
	XORL      BX, AX          // for each word and the next, whether it starts in quotes
	KMOVB     AX, K1
	VPXORQ    Z8, Z1, K1, Z1  // what is quoted
	VPANDNQ   Z0, Z1, Z2      // the closing quotes
	VALIGNQ   $7, Z7, Z2, Z3
	VPSHLDQ   $1, Z3, Z2, Z3  // what follows them

	VMOVDQU64 (R9)(CX*8), Z4
	VPSHLDQ   $1, -8(R9)(CX*8), Z4, Z4
	VPORQ     Z3, Z4, Z4
	VPANDNQ   Z0, Z4, Z4
	VPANDQ    Z1, Z4, Z4      // quotes that would open in the middle of a field
	VMOVDQU64 (R10)(CX*8), Z5
	VPORQ     Z0, Z5, Z6
	VPANDNQ   Z3, Z6, Z6      // text after a closing quote
	VPORQ     Z6, Z4, Z4
	VPTESTMQ  Z4, Z4, K1
	KORTESTB  K1, K1
	JNZ       done

	VPANDNQ   Z5, Z1, Z5
	VMOVDQU64 Z5, (R10)(CX*8)
	VPANDNQ   (R11)(CX*8), Z1, Z5
	VMOVDQU64 Z5, (R11)(CX*8)
	VPANDQ    Z0, Z3, Z3
	VPORQ     (R12)(CX*8), Z3, Z3
	VMOVDQU64 Z3, (R12)(CX*8)
	VMOVDQA64 Z2, Z7
	SHRL      $8, AX
	ANDL      $1, AX
	MOVL      AX, DX
	ADDQ      $8, CX
	CMPQ      CX, count+8(FP)
	JLT       eight

done:
	NEGQ     DX
	MOVQ     DX, 0(SI)
	VPMOVQ2M Z7, K1
	KMOVB    K1, AX
	SHRL     $7, AX
	MOVQ     AX, 8(SI)
	MOVQ     CX, done+24(FP)
	VZEROUPPER
	RET

#define EACH(value, register) \
	MOVL         $value, AX; \
	VPBROADCASTB AX, register

// NARROW marks in K7 each byte that follows a lead byte and compares with a bound as it must not.
#define NARROW(lead, comparison, bound) \
	VPCMPEQB lead, Z1, K1; \
	VPCMPUB  $comparison, bound, Z0, K1, K1; \
	KORQ     K1, K7, K7

// func isUTF8AVX512(text *byte, blocks int) bool
TEXT ·isUTF8AVX512(SB), NOSPLIT, $0-17
	MOVQ   text+0(FP), SI
	MOVQ   blocks+8(FP), CX
	EACH(0x40, Z16)
	EACH(0x60, Z17)
	EACH(0x70, Z18)
	EACH(0xC0, Z19)
	EACH(0x02, Z20)
	EACH(0xF4, Z21)
	EACH(0xE0, Z22)
	EACH(0xED, Z23)
	EACH(0xF0, Z24)
	EACH(0xA0, Z25)
	EACH(0x90, Z26)
	KXORQ  K7, K7, K7
	VPXORQ Z5, Z5, Z5 // the top bit of a byte marks a fault
	VPXORQ Z6, Z6, Z6 // the greatest bytes

block:
	// A byte continues a character if, and only if, one of the three before it asks for that.
	VMOVDQU8   (SI), Z0
	VMOVDQU8   -1(SI), Z1
	VMOVDQU8   -2(SI), Z2
	VMOVDQU8   -3(SI), Z3
	VPSUBUSB   Z16, Z1, Z4
	VPSUBUSB   Z17, Z2, Z2
	VPSUBUSB   Z18, Z3, Z3
	VPTERNLOGQ $0xfe, Z4, Z3, Z2
	VPADDB     Z0, Z0, Z3
	VPANDNQ    Z0, Z3, Z3
	VPXORQ     Z3, Z2, Z2
	VPORQ      Z2, Z5, Z5

	// Long forms, surrogates and too high a number.
	VPMAXUB Z0, Z6, Z6
	VPXORQ  Z19, Z0, Z2
	VPCMPUB $1, Z20, Z2, K1
	KORQ    K1, K7, K7
	NARROW(Z22, 1, Z25)
	NARROW(Z23, 5, Z25)
	NARROW(Z24, 1, Z26)
	NARROW(Z21, 5, Z26)
	ADDQ    $64, SI
	DECQ    CX
	JNZ     block

	VPCMPUB  $6, Z21, Z6, K1
	KORQ     K1, K7, K7
	VPMOVB2M Z5, K1
	KORTESTQ K1, K7
	SETEQ    ret+16(FP)
	VZEROUPPER
	RET
