package spread

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/memory"
	"github.com/usql/usql/runtime/vector"
)

// rowOf makes values of a line: numbers that lie close or far apart, text, a list and nulls.
func rowOf(line []byte) []any {
	if len(line) == 0 {
		return []any{nil, int16(0), nil, nil}
	}
	number, list := int64(0), []any{}
	for _, b := range line {
		number = number<<8 | int64(b)
		if list = append(list, nil); b%5 != 0 {
			list[len(list)-1] = int32(int8(b)) << (b % 25)
		}
	}
	return []any{number, int16(number), slices.Clone(line), list}
}

// FuzzBlocks sends the lines of a text as rows. They come back as they were, however they
// are cut into blocks. With a change to the stream, they do so still, or are refused.
func FuzzBlocks(f *testing.F) {
	columns := []*types.Type{types.Long.OrNull(), types.Short, types.Bytes, types.SqlArray(types.Int.OrNull())}
	f.Add([]byte("a\n\nlonger than sixteen bytes\n\xff\xff\xff\xff\xff\xff\xff\xff\n\x80\x00\x00\x00\x00\x00\x00\x00"), uint8(0), uint16(0), []byte{})
	f.Add([]byte("ab\nac\nad"), uint8(200), uint16(4), []byte{0xff, 0xff, 0xff, 0xff})
	f.Add([]byte("ab\nac\nad"), uint8(9), uint16(21), []byte{1})
	f.Add([]byte("ab\nac\nad"), uint8(9), uint16(0), []byte{0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, text []byte, room uint8, at uint16, change []byte) {
		var stream bytes.Buffer
		var want, got [][]any
		out, b := newSender(&outbox{to: &stream, report: &report{}}, 0, columns, 1, 1+8*int64(room)), vector.NewBatch(columns)
		for line := range bytes.SplitSeq(text, []byte("\n")) {
			b.Reset(1)
			want = append(want, rowOf(line))
			for i, v := range rowOf(line) {
				b.Columns[i].Set(0, v)
			}
			_ = out.add(b.Columns, b.Rows, []int32{0}) // a buffer takes all
		}
		_, _ = out.close(), cluster.Frame{Tag: cluster.End}.Write(&stream)
		sent := stream.Bytes()
		for i, bits := range change[:min(len(change), 4)] { // a CRC sees every change of so few bytes
			sent[(int(at)+i)%len(sent)] ^= bits
		}
		var in inbox
		if err := in.receive(&stream, &memory.Budget{Limit: math.MaxInt32, Threads: 1}); err != nil {
			if len(change) == 0 {
				t.Fatal(err)
			}
			return
		}
		for next := in.read(0, columns); ; {
			b, err := next()
			if err == io.EOF {
				break
			}
			for _, row := range b.Rows {
				got = append(got, []any{b.Columns[0].Get(row), b.Columns[1].Get(row), b.Columns[2].Get(row), b.Columns[3].Get(row)})
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%v came back as %v", want, got)
		}
	})
}
