package builtin

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

func guidEntries() []Entry {
	const (
		text  = `"0f8fad5b-d9cb-469f-a165-70867728950e"`
		bare  = `"0f8fad5bd9cb469fa16570867728950e"`
		x     = "new Guid(" + text + ")"
		bytes = "byte d, byte e, byte f, byte g, byte h, byte i, byte j, byte k"
		last8 = "0xa1, 0x65, 0x70, 0x86, 0x77, 0x28, 0x95, 0x0e"
	)
	format := toString("")
	free := plainParser("Guid", value.ParseGuid)
	exact := parser[value.Guid]{"Guid", func(s settings) (func(string) (value.Guid, error), error) {
		return firstMatch(s.formats, value.CompileGuidFormat,
			func(f value.GuidFormat, text string) (value.Guid, error) {
				return orSyntaxError(value.ParseGuidExact(text, f))
			}), nil
	}}
	toBytes := func(dst []byte, g value.Guid) ([]byte, error) {
		swapped := g.SwapBytes()
		return append(dst, swapped[:]...), nil
	}
	return slices.Concat(ordering("Guid", "Guid", "g", value.Guid.Cmp, "Guid.Empty", x), []Entry{
		total("static Guid Guid.Empty", constant(value.Guid{}), "Guid.Empty.ToString()", `"00000000-0000-0000-0000-000000000000"`),
		{Signature: "static Guid Guid.NewGuid()", Impure: true, Kernel: drawn(newGuid), Example: Example{"Guid.NewGuid() == Guid.NewGuid()", "false"}},
		partial("new Guid(string g)", free.kernel(throwAlways), "new Guid("+bare+")", x),
		partial("new Guid(byte[] b)", try1(guidFromBytes), "new Guid("+x+".ToByteArray())", x),
		partial("new Guid(int a, short b, short c, byte[] d)", try4(guidFromGroups), "new Guid(0x0f8fad5b, -9781, 0x469f, new byte[] { "+last8+" })", x),
		total("new Guid(int a, short b, short c, "+bytes+")", kernel(guidFromNumbers), "new Guid(0x0f8fad5b, -9781, 0x469f, "+last8+")", x),
		total("new Guid(uint a, ushort b, ushort c, "+bytes+")", kernel(guidFromNumbers), "new Guid(0x0f8fad5bU, 0xd9cb, 0x469f, "+last8+")", x),
		free.parse("Guid", "Parse(string input)", bare, x),
		free.tryParse("Guid", "TryParse(string input)", bare, x),
		exact.parse("Guid", "ParseExact(string input, string format)", bare+`, "N"`, x),
		exact.tryParse("Guid", "TryParseExact(string input, string format)", bare+`, "D"`, "Guid.Empty"),
		total("byte[] Guid.ToByteArray()", text1(toBytes), x+".ToByteArray()[0]", "(byte)0x5b"),
		total("string Guid.ToString()", format, x+".ToString()", text),
		partial("string Guid.ToString(string format)", format, x+`.ToString("N")`, bare),
		partial("string Guid.ToString(string format, IFormatProvider provider)", format, x+`.ToString("N", `+invariant+")", bare),
	})
}

// NewGuid returns a random Guid of version 4.
func NewGuid() value.Guid { return newGuid(rand.Reader) }

func newGuid(random io.Reader) (g value.Guid) {
	_, _ = random.Read(g[:]) // it never returns an error
	g[6], g[8] = g[6]&0x0f|0x40, g[8]&0x3f|0x80
	return g
}

func guidFromBytes(b []byte) (g value.Guid, _ error) {
	if len(b) != len(g) {
		return g, fmt.Errorf("a Guid needs 16 bytes, not %d", len(b))
	}
	return value.Guid(b).SwapBytes(), nil
}

func guidFromGroups(a uint32, b, c uint16, d []byte) (value.Guid, error) {
	order := binary.LittleEndian
	return guidFromBytes(append(order.AppendUint16(order.AppendUint16(order.AppendUint32(make([]byte, 0, 16), a), b), c), d...))
}

func guidFromNumbers(c *call) error {
	first, second, third := read[uint32](c, 0), read[uint16](c, 1), read[uint16](c, 2)
	return eachResult(c, func(row int32) (value.Guid, error) {
		var rest [8]byte
		for i := range rest {
			rest[i] = vector.Values[byte](c.args[3+i])[row]
		}
		return guidFromGroups(first[row], second[row], third[row], rest[:])
	})
}
