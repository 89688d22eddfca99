package builtin

import (
	"math/bits"
	"unsafe"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/wtf8"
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
	if len(c.rows) > 0 && constantFrom(c, 1) && ready(c.rows[0]) == nil && !p.CutsPairs() && p.splitIntoSpans(c) {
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
		chars = readOnce[nullable[list[uint16]]](c, 1, 1)
	} else {
		texts = readOnce[nullable[list[nullable[string]]]](c, 1, 1)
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

// splitIntoSpans is the usual Split, with the same separators for each row. It
// makes only spans, and reports whether they were few enough.
func (p *splitting) splitIntoSpans(c *call) bool {
	s, lists, pieces := c.args[0], c.out.Spans(), p.spans[:0]
	spans, bytewise := s.Spans(), len(p.Texts) == 0 && p.Limit == text.NoLimit
	separators, all := p.Chars.ASCIIMembers()
	for _, row := range c.rows {
		first, span := len(pieces), spans[row]
		switch whole := span.In(s.Bytes); {
		case first+len(whole) >= maxElements:
			return false
		case bytewise && (all || s.ASCII || wtf8.IsASCII(whole)):
			if pieces = appendPieces(pieces, whole, span.Offset, &separators); p.RemoveEmpty {
				pieces = pieces[:first+len(withoutEmpty(pieces[first:]))]
			}
		default:
			p.pieces = p.Append(p.pieces[:0], whole)
			for _, piece := range p.pieces {
				pieces = append(pieces, spanOf(piece, s.Bytes))
			}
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

func withoutEmpty(pieces []vector.Span) []vector.Span {
	kept := 0
	for _, piece := range pieces {
		pieces[kept], kept = piece, kept+Bit(piece.Len > 0)
	}
	return pieces[:kept]
}

// spanOf returns where a part of bytes lies.
func spanOf(part string, bytes []byte) vector.Span {
	if part == "" {
		return vector.Span{}
	}
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(bytes)))
	return vector.Span{Offset: uint32(offset), Len: uint32(len(part))}
}

// appendPieces cuts a text that lies at an offset. It finds the separators of
// 64 bytes at a time, as bits, since pieces are too short to repay a search each.
func appendPieces(pieces []vector.Span, s string, offset uint32, separators *text.ByteSet) []vector.Span {
	start := offset
	for block := 0; block < len(s); block += 64 {
		for found := separators.Mask(s[block:]); found != 0; found &= found - 1 {
			at := offset + uint32(block+bits.TrailingZeros64(found))
			pieces, start = append(pieces, vector.Span{Offset: start, Len: at - start}), at+1
		}
	}
	return append(pieces, vector.Span{Offset: start, Len: offset + uint32(len(s)) - start})
}
