package builtin

import (
	"encoding/binary"
	"math/bits"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/runtime/vector"
)

// stringSplitEntries are the overloads of Split. No separators mean white space.
func stringSplitEntries() []Entry {
	return []Entry{
		{Signature: "string[] String.Split(params char[] separator)", Kernel: kernel(splitString),
			Example: Example{`"a,,b".Split(',').Length`, `3`}},
		{Signature: "string[] String.Split(char[] separator, int count)", Throws: true, Kernel: kernel(splitString),
			Example: Example{`"a=b=c".Split(new[] { '=' }, 2)[1]`, `"b=c"`}},
		{Signature: "string[] String.Split(char[] separator, StringSplitOptions options)", Throws: true, Kernel: kernel(splitString),
			Example: Example{`"a,,b".Split(new[] { ',' }, StringSplitOptions.RemoveEmptyEntries)[1]`, `"b"`}},
		{Signature: "string[] String.Split(char[] separator, int count, StringSplitOptions options)", Throws: true, Kernel: kernel(splitString),
			Example: Example{`" a  b c".Split(new[] { ' ' }, 2, StringSplitOptions.RemoveEmptyEntries)[1]`, `"b c"`}},
		{Signature: "string[] String.Split(string[] separator, StringSplitOptions options)", Throws: true, Kernel: kernel(splitString),
			Example: Example{`"a::b".Split(new[] { "::" }, StringSplitOptions.None)[1]`, `"b"`}},
		{Signature: "string[] String.Split(string[] separator, int count, StringSplitOptions options)", Throws: true, Kernel: kernel(splitString),
			Example: Example{`"a::b::c".Split(new[] { "::" }, 2, StringSplitOptions.None)[1]`, `"b::c"`}},
	}
}

// splitting is the memory that a call of Split reuses.
type splitting struct {
	text.Splitter
	pieces []string
	spans  []vector.Span
}

func splitString(c *call) error {
	p := state[splitting](c)
	ready, changed := p.read(c), changes(c, 1)
	if len(c.rows) > 0 && constantFrom(c, 1) && ready(c.rows[0]) == nil && p.Limit == text.NoLimit && p.splitAtBytes(c, p.Chars.ASCIIMembers()) {
		return nil
	}
	s := read[string](c, 0)
	p.pieces = p.pieces[:0]
	return eachResult(c, func(row int32) (list[string], error) {
		if changed(row) {
			if err := ready(row); err != nil {
				return nil, err
			}
		}
		first := len(p.pieces)
		p.Limit = min(p.Limit, maxElements+1)
		p.pieces = p.Append(p.pieces, s[row])
		return p.pieces[first:], CheckCount(row, len(p.pieces))
	})
}

// read returns the function that readies the splitter for a row's arguments.
func (p *splitting) read(c *call) func(row int32) error {
	var chars optional[nullable[list[uint16]]]
	var texts optional[nullable[list[nullable[string]]]]
	if c.Args[1].Element().Kind == types.KindChar {
		chars = read[nullable[list[uint16]]](c, 1)
	} else {
		texts = read[nullable[list[nullable[string]]]](c, 1)
	}
	limits, options := readOptional[int32](c, types.KindInt, 2), readOptional[int32](c, types.KindEnum, 2)
	return func(row int32) error {
		limit, option := limits.or(row, text.NoLimit), options.or(row, 0)
		if limit < 0 {
			return negativeCount("count", limit)
		}
		if option != 0 && option != 1 {
			return undefinedEnum("StringSplitOptions", option)
		}
		p.Limit, p.RemoveEmpty, p.Texts = int(limit), option == 1, p.Texts[:0]
		p.Chars.ResetOrSpaces(chars.or(row, nullable[list[uint16]]{}).Value)
		for _, separator := range texts.or(row, nullable[list[nullable[string]]]{}).Value {
			p.Texts = append(p.Texts, separator.Value)
		}
		return nil
	}
}

// splitAtBytes is the usual Split, at a few ASCII characters. It makes only
// spans, and reports whether it could.
func (p *splitting) splitAtBytes(c *call, separators []uint16) bool {
	s, lists, pieces := c.args[0], c.out.Spans(), p.spans[:0]
	spans := s.Spans()
	for _, row := range c.rows {
		first := len(pieces)
		if len(separators) == 0 || first+int(spans[row].Len) >= maxElements {
			return false
		}
		if pieces = appendPieces(pieces, s.Bytes, spans[row], separators); p.RemoveEmpty {
			kept := first
			for _, piece := range pieces[first:] {
				pieces[kept], kept = piece, kept+Bit(piece.Len > 0)
			}
			pieces = pieces[:kept]
		}
		lists[row] = vector.Span{Offset: uint32(first), Len: uint32(len(pieces) - first)}
	}
	child := c.out.Children[0]
	child.Reset(len(pieces))
	copy(child.Spans(), pieces)
	child.ShareBytes(s.Bytes)
	child.ASCII, p.spans = s.ASCII, pieces
	return true
}

// appendPieces finds the separators of 64 bytes at a time, as bits, since
// pieces are too short to repay a search each.
func appendPieces(pieces []vector.Span, bytes []byte, span vector.Span, separators []uint16) []vector.Span {
	start, end := span.Offset, span.Offset+span.Len
	for block := start; block < end; block += 64 {
		var found uint64
		for _, separator := range separators {
			found |= equalBits(bytes[block:], int(min(64, end-block)), byte(separator))
		}
		for ; found != 0; found &= found - 1 {
			at := block + uint32(bits.TrailingZeros64(found))
			pieces, start = append(pieces, vector.Span{Offset: start, Len: at - start}), at+1
		}
	}
	return append(pieces, vector.Span{Offset: start, Len: end - start})
}

// equalBits sets bit i where bytes[i] is b, for i below n.
func equalBits(bytes []byte, n int, b byte) (found uint64) {
	const ones, low7, gather = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x0102040810204080
	i := 0
	for ; i < n && i+8 <= len(bytes); i += 8 {
		w := binary.LittleEndian.Uint64(bytes[i:]) ^ ones*uint64(b)
		zeros := ^((w&low7 + low7) | w | low7) // the top bit of each zero byte
		found |= ((zeros >> 7) * gather >> 56) << (i & 63)
	}
	for ; i < n; i++ {
		found |= uint64(Bit(bytes[i] == b)) << (i & 63)
	}
	return found & (1<<uint(n) - 1)
}
