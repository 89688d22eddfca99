//go:build !purego

#include "textflag.h"

// LOAD fills two registers with the 16 bytes from the start of each of four
// fields, two spans apart, and with those from three bytes further on.
#define LOAD(at, x, z, laterX, laterZ) \
	MOVL    at(R8), AX; \
	VMOVDQU (SI)(AX*1), x; \
	VMOVDQU 3(SI)(AX*1), laterX; \
	INSERT(at+16, 1, z, laterZ); \
	INSERT(at+32, 2, z, laterZ); \
	INSERT(at+48, 3, z, laterZ)

#define INSERT(at, lane, z, laterZ) \
	MOVL         (at)(R8), AX; \
	VINSERTI32X4 $lane, (SI)(AX*1), z, z; \
	VINSERTI32X4 $lane, 3(SI)(AX*1), laterZ, laterZ

// The constants, each for every field.
DATA word<>+0(SB)/8, $"0000-00-"
DATA word<>+8(SB)/8, $"00:00:00"
DATA word<>+16(SB)/8, $0x0009010009090909  // the greatest digits of a year and a month,
DATA word<>+24(SB)/8, $0x0905000905000902  // and of a time
DATA word<>+32(SB)/8, $0x00010a00010a010a  // join a year's and a month's digits into pairs,
DATA word<>+40(SB)/8, $0x0001000100010064  // and those into the two numbers
DATA word<>+48(SB)/8, $0x010a00010a00010a  // the same for a time,
DATA word<>+56(SB)/8, $0x0001003c003c0e10  // into two sums of seconds
DATA word<>+64(SB)/8, $0xffff
DATA word<>+72(SB)/8, $0xff0000
DATA word<>+80(SB)/8, $0x540000            // T
DATA word<>+88(SB)/8, $0x200000            // a space
DATA word<>+96(SB)/8, $10
DATA word<>+104(SB)/8, $19
DATA word<>+112(SB)/8, $12
DATA word<>+120(SB)/8, $2
DATA word<>+128(SB)/8, $5243               // divides by 100, with a shift
DATA word<>+136(SB)/8, $1461               // the days of four years
DATA word<>+144(SB)/8, $306                // from March to the year's end
DATA word<>+152(SB)/8, $86400
DATA word<>+160(SB)/8, $10000000           // the ticks of a second
DATA word<>+168(SB)/8, $52734375           // and of a day, with a shift
DATA word<>+176(SB)/8, $979                // the days of a month, with a shift,
DATA word<>+184(SB)/8, $2919               // and those before March
GLOBL word<>(SB), RODATA|NOPTR, $192

// func scanDatesAVX512(dates *value.DateTime, text *byte, fields *vector.Span, count int, months *monthTables)
TEXT ·scanDatesAVX512(SB), NOSPLIT, $0-40
	MOVQ         dates+0(FP), DI
	MOVQ         text+8(FP), SI
	MOVQ         fields+16(FP), R8
	MOVQ         count+24(FP), CX
	MOVQ         months+32(FP), R9
	LEAQ         word<>(SB), R10
	VMOVDQU32    0(R9), Z16
	VMOVDQU32    64(R9), Z17
	VPBROADCASTQ 16(R10), Z18
	VPBROADCASTQ 24(R10), Z19
	VPBROADCASTQ 32(R10), Z20
	VPBROADCASTQ 40(R10), Z21
	VPBROADCASTQ 48(R10), Z22
	VPBROADCASTQ 56(R10), Z23
	VPTERNLOGQ   $0xff, Z24, Z24, Z24

eight:
	LOAD(0, X0, Z0, X2, Z2)
	LOAD(8, X1, Z1, X3, Z3)
	VPUNPCKHQDQ Z3, Z2, Z2 // 05:06:07
	VPUNPCKHQDQ Z1, Z0, Z3 // 04T
	VPUNPCKLQDQ Z1, Z0, Z0 // 2021-03-

	// K1 has the fields with a time, and K7 those that are right so far.
	VPSRLQ        $32, (R8), Z4
	VPANDQ.BCST   72(R10), Z3, Z5
	VPCMPEQQ.BCST 80(R10), Z5, K1
	VPCMPEQQ.BCST 88(R10), Z5, K2
	KORB          K1, K2, K1
	VPCMPEQQ.BCST 104(R10), Z4, K1, K1
	VPCMPEQQ.BCST 96(R10), Z4, K7
	KORB          K1, K7, K7
	VPXORQ.BCST   0(R10), Z0, Z0
	VPXORQ.BCST   0(R10), Z3, Z3
	VPANDQ.BCST   64(R10), Z3, Z3
	VPXORQ.BCST.Z 8(R10), Z2, K1, Z2
	VPSUBUSB      Z18, Z0, Z4
	VPSUBUSB      Z18, Z3, Z5
	VPSUBUSB      Z19, Z2, Z6
	VPTERNLOGQ    $0xfe, Z6, Z5, Z4
	VPTESTNMQ     Z4, Z4, K7, K7

	VPMADDUBSW  Z20, Z0, Z0
	VPMADDWD    Z21, Z0, Z0
	VPSRLQ      $32, Z0, Z1     // the month
	VPANDQ.BCST 64(R10), Z0, Z0 // the year
	VPMADDUBSW  Z20, Z3, Z3
	VPADDQ      Z24, Z3, Z3     // the days before this in its month
	VPMADDUBSW  Z22, Z2, Z2
	VPMADDWD    Z23, Z2, Z2
	VPSLLQ      $32, Z2, Z4
	VPADDQ      Z4, Z2, Z2
	VPSRLQ      $32, Z2, Z2     // the seconds

	VPTESTMQ     Z0, Z0, K7, K7
	VPCMPUQ.BCST $2, 112(R10), Z1, K7, K7
	VPERMD       Z16, Z1, Z4
	VPCMPUQ      $1, Z4, Z3, K7, K7
	VPCMPUQ.BCST $1, 152(R10), Z2, K7, K7

	// Count years from March, so that a leap day comes last.
	VPCMPUQ.BCST  $2, 120(R10), Z1, K1
	VPADDQ        Z24, Z0, K1, Z0
	VPERMD        Z17, Z1, Z1
	VPADDQ        Z1, Z3, Z3
	VPMULUDQ.BCST 128(R10), Z0, Z4
	VPSRLQ        $19, Z4, Z4
	VPSUBQ        Z4, Z3, Z3
	VPSRLQ        $2, Z4, Z4
	VPADDQ        Z4, Z3, Z3
	VPMULUDQ.BCST 136(R10), Z0, Z0
	VPSRLQ        $2, Z0, Z0
	VPADDQ        Z3, Z0, Z0
	VPSUBQ.BCST   144(R10), Z0, Z0
	VPMULUDQ.BCST 152(R10), Z0, Z0
	VPADDQ        Z2, Z0, Z0
	VPMULLQ.BCST  160(R10), Z0, Z0
	VPBLENDMQ     Z0, Z24, K7, Z0
	VMOVDQU64     Z0, (DI)

	ADDQ $64, R8
	ADDQ $64, DI
	SUBQ $8, CX
	JNZ  eight
	VZEROUPPER
	RET

#define LOAD2(at, x, y, laterX, laterY) \
	MOVL        at(R8), AX; \
	VMOVDQU     (SI)(AX*1), x; \
	VMOVDQU     3(SI)(AX*1), laterX; \
	MOVL        (at+16)(R8), AX; \
	VINSERTI128 $1, (SI)(AX*1), y, y; \
	VINSERTI128 $1, 3(SI)(AX*1), laterY, laterY

// WITH applies an instruction to one of the constants.
#define WITH(instruction, at, from, to) \
	VPBROADCASTQ at(R10), Y8; \
	instruction  Y8, from, to

// It takes the same steps on four fields.
//
// func scanDatesAVX2(dates *value.DateTime, text *byte, fields *vector.Span, count int, months *monthTables)
TEXT ·scanDatesAVX2(SB), NOSPLIT, $0-40
	MOVQ        dates+0(FP), DI
	MOVQ        text+8(FP), SI
	MOVQ        fields+16(FP), R8
	MOVQ        count+24(FP), CX
	MOVQ        months+32(FP), R9
	LEAQ        word<>(SB), R10
	VMOVDQU     0(R9), X0
	VMOVDQU     32(R9), X1
	VPACKUSDW   16(R9), X0, X0
	VPACKUSDW   48(R9), X1, X1
	VPACKUSWB   X1, X0, X9
	VINSERTI128 $1, X9, Y9, Y9 // the months' lengths, as bytes
	VPXOR       Y10, Y10, Y10
	VPCMPEQB    Y11, Y11, Y11

four:
	LOAD2(0, X0, Y0, X2, Y2)
	LOAD2(8, X1, Y1, X3, Y3)
	VPUNPCKHQDQ Y3, Y2, Y2 // 05:06:07
	VPUNPCKHQDQ Y1, Y0, Y3 // 04T
	VPUNPCKLQDQ Y1, Y0, Y0 // 2021-03-

	// Y1 has the fields with a time, and Y7 those that are right so far.
	VMOVDQU  (R8), Y4
	VPSRLQ   $32, Y4, Y4
	WITH(VPAND, 72, Y3, Y5)
	WITH(VPCMPEQQ, 80, Y5, Y1)
	WITH(VPCMPEQQ, 88, Y5, Y5)
	VPOR     Y5, Y1, Y1
	WITH(VPCMPEQQ, 104, Y4, Y5)
	VPAND    Y5, Y1, Y1
	WITH(VPCMPEQQ, 96, Y4, Y7)
	VPOR     Y1, Y7, Y7
	WITH(VPXOR, 0, Y0, Y0)
	VPXOR    Y8, Y3, Y3
	WITH(VPAND, 64, Y3, Y3)
	WITH(VPXOR, 8, Y2, Y2)
	VPAND    Y1, Y2, Y2
	WITH(VPSUBUSB, 16, Y0, Y4)
	VPSUBUSB Y8, Y3, Y5
	WITH(VPSUBUSB, 24, Y2, Y6)
	VPOR     Y5, Y4, Y4
	VPOR     Y6, Y4, Y4
	VPCMPEQQ Y10, Y4, Y4
	VPAND    Y4, Y7, Y7

	WITH(VPMADDUBSW, 32, Y0, Y0)
	VPMADDUBSW Y8, Y3, Y3
	VPADDQ     Y11, Y3, Y3 // the days before this in its month
	WITH(VPMADDWD, 40, Y0, Y0)
	VPSRLQ     $32, Y0, Y1 // the month
	WITH(VPAND, 64, Y0, Y0) // the year
	WITH(VPMADDUBSW, 48, Y2, Y2)
	WITH(VPMADDWD, 56, Y2, Y2)
	VPSLLQ     $32, Y2, Y4
	VPADDQ     Y4, Y2, Y2
	VPSRLQ     $32, Y2, Y2 // the seconds

	VPCMPGTQ     Y10, Y0, Y4
	VPAND        Y4, Y7, Y7
	WITH(VPCMPGTQ, 112, Y1, Y4)
	VPANDN       Y7, Y4, Y7
	VPCMPGTQ     Y11, Y3, Y4
	VPAND        Y4, Y7, Y7
	VPSHUFB      Y1, Y9, Y4
	VPCMPGTQ     Y3, Y4, Y4
	VPAND        Y4, Y7, Y7
	VPBROADCASTQ 152(R10), Y4
	VPCMPGTQ     Y2, Y4, Y4
	VPAND        Y4, Y7, Y7

	WITH(VPCMPGTQ, 120, Y1, Y4)
	VPXOR  Y11, Y4, Y4 // January and February, which end the year before
	VPADDQ Y4, Y0, Y0
	WITH(VPAND, 112, Y4, Y4)
	VPADDQ Y4, Y1, Y1
	WITH(VPMULUDQ, 176, Y1, Y1)
	WITH(VPSUBQ, 184, Y1, Y1)
	VPSRLQ $5, Y1, Y1
	VPADDQ Y1, Y3, Y3
	WITH(VPMULUDQ, 128, Y0, Y4)
	VPSRLQ $19, Y4, Y4
	VPSUBQ Y4, Y3, Y3
	VPSRLQ $2, Y4, Y4
	VPADDQ Y4, Y3, Y3
	WITH(VPMULUDQ, 136, Y0, Y0)
	VPSRLQ $2, Y0, Y0
	VPADDQ Y3, Y0, Y0
	WITH(VPSUBQ, 144, Y0, Y0)
	WITH(VPMULUDQ, 168, Y0, Y0)
	VPSLLQ $14, Y0, Y0
	WITH(VPMULUDQ, 160, Y2, Y2)
	VPADDQ Y2, Y0, Y0

	VPXOR   Y11, Y7, Y7
	VPOR    Y7, Y0, Y0
	VMOVDQU Y0, (DI)

	ADDQ $32, R8
	ADDQ $32, DI
	SUBQ $4, CX
	JNZ  four
	VZEROUPPER
	RET
