//go:build !purego

#include "textflag.h"

// func Prefetch(p *byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVQ       p+0(FP), AX
	PREFETCHT0 128(AX)
	PREFETCHT0 192(AX)
	RET
