//go:build !purego

package text

import "testing"

func TestKernelsOfOlderProcessors(t *testing.T) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	hasAVX512 = false
	t.Run("AVX2", TestKernelsAgreeWithPortableOnes)
	t.Run("AVX2 numbers", TestShortNumbersAgreeWithTheFullParsers)
	t.Run("AVX2 UTF-8", TestFirstInvalidUTF8AgreesWithTheLibrary)
	t.Run("AVX2 edges of UTF-8", TestEachSequenceOfEdgeBytes)
	t.Run("AVX2 dates", TestDatesAndBoolsAgreeWithTheFullParsers)
	t.Run("AVX2 quotes", TestTidyTextWithOneFlaw)
	hasAVX2 = false
	t.Run("UTF-8 by table", TestFirstInvalidUTF8AgreesWithTheLibrary)
	t.Run("portable quotes", TestTidyTextWithOneFlaw)
	t.Run("portable scanner", TestAgreesWithPlainReaderOnManyThreads)
	t.Run("portable numbers", TestShortNumbersAgreeWithTheFullParsers)
}
