package key

import (
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

func TestTextIsTheSameWhereverItLies(t *testing.T) {
	column := func(before int, text, after string) []*vector.Vector {
		v := vector.New(types.String)
		v.Reset(1)
		v.ShareBytes([]byte(strings.Repeat("?", before) + text + after))
		v.Spans()[0] = vector.Span{Offset: uint32(before), Len: uint32(len(text))}
		return []*vector.Vector{v}
	}
	row := vector.All(1)
	for n := range 70 {
		text := strings.Repeat("abcdefg", 10)[:n]
		roomy := column(600, text, strings.Repeat("!", 40))
		for _, before := range []int{0, 500, 600} {
			for _, after := range []string{"", "x", strings.Repeat("y", 16)} {
				same := column(before, text, after)
				if _, equal := Match(nil, same, row, roomy, row); !equal || !slices.Equal(Hash(nil, same, row), Hash(nil, roomy, row)) {
					t.Fatalf("%q differs after %d bytes and before %q", text, before, after)
				}
				for i := range n {
					if _, equal := Match(nil, roomy, row, column(before, text[:i]+"_"+text[i+1:], after), row); equal {
						t.Fatalf("%q equals itself with byte %d changed", text, i)
					}
				}
			}
		}
	}
}
