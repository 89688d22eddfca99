//go:build !purego

#include "textflag.h"

// These are the kernels of scan_avx512_amd64.s at half the width.

// FOLLOW moves the bits of four words up by one. The first word of before
// supplies the lowest bit, and that of next will do so for the next four.
#define FOLLOW(words, before, next, result) \
	VPERMQ   $0x93, words, next; \
	VPBLENDD $3, before, next, result; \
	VPSRLQ   $63, result, result; \
	VPADDQ   words, words, Y14; \
	VPOR     Y14, result, result

#define COUNT(at) \
	POPCNTQ at(R10)(CX*8), AX; \
	ADDQ    AX, DX

// func findLineEndsAVX2(ends, separators, rowEnds *uint64, count int) (lines int, afterCR uint64)
TEXT ·findLineEndsAVX2(SB), NOSPLIT, $0-48
	MOVQ  ends+0(FP), R8
	MOVQ  separators+8(FP), R9
	MOVQ  rowEnds+16(FP), R10
	XORL  CX, CX
	XORL  DX, DX
	VPXOR Y4, Y4, Y4 // the CRs before

four:
	VMOVDQU (R8)(CX*8), Y0
	VMOVDQU (R9)(CX*8), Y1
	VMOVDQU (R10)(CX*8), Y2
	FOLLOW(Y1, Y4, Y5, Y3)
	VMOVDQA Y5, Y4
	VPANDN  Y2, Y3, Y3
	VPOR    Y1, Y3, Y3      // the line ends
	VPOR    Y0, Y1, Y1
	VPOR    Y2, Y1, Y1
	VPANDN  Y0, Y2, Y0
	VPOR    Y3, Y0, Y0
	VMOVDQU Y0, (R8)(CX*8)
	VMOVDQU Y1, (R9)(CX*8)
	VMOVDQU Y3, (R10)(CX*8)
	COUNT(0)
	COUNT(8)
	COUNT(16)
	COUNT(24)
	ADDQ    $4, CX
	CMPQ    CX, count+24(FP)
	JLT     four

	MOVQ  DX, lines+32(FP)
	VMOVQ X4, AX
	SHRQ  $63, AX
	MOVQ  AX, afterCR+40(FP)
	VZEROUPPER
	RET

#define SPREAD(shift) \
	VPSLLQ $shift, Y1, Y2; \
	VPXOR  Y2, Y1, Y1

// For each of four words, the shift that takes its bit of a mask to the top.
DATA toTop<>+0(SB)/4, $0x3c3d3e3f
GLOBL toTop<>(SB), RODATA|NOPTR, $4

// func applyQuotesAVX2(maps *[5]*uint64, count int, state *quoteState) (done int)
TEXT ·applyQuotesAVX2(SB), NOSPLIT, $0-32
	MOVQ         maps+0(FP), AX
	MOVQ         0(AX), R8       // quotes
	MOVQ         8(AX), R9       // separators
	MOVQ         16(AX), R10     // ends
	MOVQ         24(AX), R11     // rowEnds
	MOVQ         32(AX), R12     // escapes
	MOVQ         state+16(FP), SI
	MOVQ         0(SI), DX       // all ones if a quote is open
	VPBROADCASTQ 8(SI), Y7
	VPSLLQ       $63, Y7, Y7     // the closing quotes before
	VPXOR        Y8, Y8, Y8
	VPMOVZXBQ    toTop<>(SB), Y9
	XORL         CX, CX

four:
	VMOVDQU      (R8)(CX*8), Y0
	VMOVDQA      Y0, Y1
	SPREAD(1)
	SPREAD(2)
	SPREAD(4)
	SPREAD(8)
	SPREAD(16)
	SPREAD(32)
	VMOVMSKPD    Y1, AX
	LEAL         (AX)(AX*1), BX
	XORL         BX, AX
	LEAL         (AX*4), BX
	XORL         BX, AX
	ADDL         AX, AX
	XORL         DX, AX       // for each word and the next, whether it starts in quotes
	VMOVQ        AX, X2
	VPBROADCASTQ X2, Y2
	VPSLLVQ      Y9, Y2, Y2
	VPCMPGTQ     Y2, Y8, Y2
	VPXOR        Y2, Y1, Y1   // what is quoted
	VPANDN       Y0, Y1, Y2   // the closing quotes
	FOLLOW(Y2, Y7, Y10, Y3)   // what follows them

	VMOVDQU (R9)(CX*8), Y4
	VMOVDQU -8(R9)(CX*8), Y5
	VPADDQ  Y4, Y4, Y4
	VPSRLQ  $63, Y5, Y5
	VPOR    Y5, Y4, Y4
	VPOR    Y3, Y4, Y4
	VPANDN  Y0, Y4, Y4
	VPAND   Y1, Y4, Y4      // quotes that would open in the middle of a field
	VMOVDQU (R10)(CX*8), Y5
	VPOR    Y0, Y5, Y6
	VPANDN  Y3, Y6, Y6      // text after a closing quote
	VPOR    Y6, Y4, Y4
	VPTEST  Y4, Y4
	JNZ     done

	VPANDN  Y5, Y1, Y5
	VMOVDQU Y5, (R10)(CX*8)
	VPANDN  (R11)(CX*8), Y1, Y5
	VMOVDQU Y5, (R11)(CX*8)
	VPAND   Y0, Y3, Y3
	VPOR    (R12)(CX*8), Y3, Y3
	VMOVDQU Y3, (R12)(CX*8)
	VMOVDQA Y10, Y7
	BTL     $4, AX
	SBBQ    DX, DX
	ADDQ    $4, CX
	CMPQ    CX, count+8(FP)
	JLT     four

done:
	MOVQ  DX, 0(SI)
	VMOVQ X7, AX
	SHRQ  $63, AX
	MOVQ  AX, 8(SI)
	MOVQ  CX, done+24(FP)
	VZEROUPPER
	RET

#define EACH(value, register) \
	MOVL         $value, AX; \
	VMOVD        AX, X0; \
	VPBROADCASTB X0, register

// NARROW marks each byte under a bound that follows one lead byte, and each other that follows another.
#define NARROW(bound, needsMore, needsLess) \
	VPCMPGTB Y0, bound, Y1; \
	VPCMPEQB -1(SI), needsMore, Y2; \
	VPAND    Y2, Y1, Y2; \
	VPOR     Y2, Y3, Y3; \
	VPCMPEQB -1(SI), needsLess, Y2; \
	VPANDN   Y2, Y1, Y2; \
	VPOR     Y2, Y3, Y3

// func isUTF8AVX2(text *byte, blocks int) bool
TEXT ·isUTF8AVX2(SB), NOSPLIT, $0-17
	MOVQ     text+0(FP), SI
	MOVQ     blocks+8(FP), CX
	ADDQ     CX, CX
	EACH(0x40, Y6)
	EACH(0x60, Y7)
	EACH(0x70, Y8)
	EACH(0xC0, Y9)
	EACH(0xA0, Y10)
	EACH(0xE0, Y11)
	EACH(0xED, Y12)
	EACH(0x90, Y13)
	EACH(0xF0, Y14)
	EACH(0xF4, Y15)
	VPXOR    Y3, Y3, Y3 // the top bit of a byte marks a fault
	VPXOR    Y4, Y4, Y4 // the greatest bytes
	VPCMPEQB Y5, Y5, Y5 // the least differences from 0xC0

half:
	VMOVDQU  -1(SI), Y0
	VMOVDQU  -2(SI), Y1
	VMOVDQU  -3(SI), Y2
	VPSUBUSB Y6, Y0, Y0
	VPSUBUSB Y7, Y1, Y1
	VPSUBUSB Y8, Y2, Y2
	VPOR     Y0, Y1, Y1
	VPOR     Y2, Y1, Y1 // where a character must continue
	VMOVDQU  (SI), Y0
	VPCMPGTB Y0, Y9, Y2 // and where one does
	VPXOR    Y2, Y1, Y1
	VPOR     Y1, Y3, Y3

	VPMAXUB Y0, Y4, Y4
	VPXOR   Y9, Y0, Y1
	VPMINUB Y1, Y5, Y5
	NARROW(Y10, Y11, Y12)
	NARROW(Y13, Y14, Y15)
	ADDQ    $32, SI
	DECQ    CX
	JNZ     half

	EACH(2, Y1)
	VPSUBUSB  Y5, Y1, Y5  // not 0 for 0xC0 or 0xC1,
	VPSUBUSB  Y15, Y4, Y4 // a byte over 0xF4,
	VPMOVMSKB Y3, AX      // or another fault
	VMOVD     AX, X3
	VPOR      Y4, Y3, Y3
	VPOR      Y5, Y3, Y3
	VPTEST    Y3, Y3
	SETEQ     ret+16(FP)
	VZEROUPPER
	RET
