package dotnet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/vector"
)

// tinyAssembly has just the fields that lead to its one public type, Lab.Thing.
func tinyAssembly() []byte {
	const header, optional, section, cli, root, tables, names, address = 0x40, 0x58, 0x138, 0x160, 0x170, 0x40, 0x70, 0x2000
	image := make([]byte, 0x200)
	for at, n := range map[int]uint32{
		0x3C: header, header + 6: 1, header + 20: section - optional, optional + 208: address,
		section + 12: address, section + 16: 0xA0, section + 20: cli, cli + 8: address + root - cli,
		root + 16: 2 << 16, root + 20: tables, root + 32: names, // two streams
		root + tables + 8: 1 << 2, root + tables + 24: 1, root + tables + 28: 1, root + tables + 32: 5 | 1<<16, // one TypeDef
	} {
		binary.LittleEndian.PutUint32(image[at:], n)
	}
	for at, text := range map[int]string{header: "PE", root + 28: "#~", root + 40: "#Strings", root + names + 1: "Lab\x00Thing`1"} {
		copy(image[at:], text)
	}
	return image
}

func TestTypesInAssembly(t *testing.T) {
	if got, want := typesInAssembly(tinyAssembly()), []className{{"Lab", "Thing"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func rowsReceiver() *instance {
	in := &instance{}
	in.prepare([]format.Column{
		{Type: types.Int.OrNull()}, {Type: types.String}, {Type: types.Decimal}, {Type: types.SqlMap(types.String, types.SqlArray(types.Bytes))},
	}, nil)
	return in
}

// FuzzUserBytes takes its input as an assembly, as source, and as what a host sends.
func FuzzUserBytes(f *testing.F) {
	rows := rowsReceiver().received
	rows.Reset(2)
	rows.Columns[0].SetNull(0)
	rows.Columns[1].SetStr(1, "text")
	payload := appendInt(appendInt(vector.AppendColumns(nil, rows.Columns, rows.Rows), 0), 1)
	f.Add(appendString([]byte{frameRows}, string(payload)))
	f.Add(tinyAssembly())
	f.Add([]byte(`namespace A.B { /* } */ public static class C<T> { char c = '}'; string s = @"""" + "\"{"; } } // x` + "\n#if\npublic record struct D;"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if names := typesInAssembly(data); len(names) > len(data) {
			t.Fatalf("%d types in %d bytes", len(names), len(data))
		}
		names := typesInSource(string(data))
		if again := typesInSource("/* { */ // \"\n" + string(data)); !slices.Equal(names, again) {
			t.Fatalf("comments change %v to %v", names, again)
		}
		if slices.ContainsFunc(names, func(n className) bool { return !strings.Contains(string(data), n.name) }) {
			t.Fatalf("%v are not all in the source", names)
		}
		checkFrame(t, data)
	})
}

func checkFrame(t *testing.T, data []byte) {
	var whole, cut bytes.Buffer
	kind, err := child.ReadFrame(bytes.NewReader(data), &whole)
	if _, other := child.ReadFrame(iotest.OneByteReader(bytes.NewReader(data)), &cut); (err == nil) != (other == nil) || whole.String() != cut.String() {
		t.Fatalf("read whole: %v; a byte at a time: %v", err, other)
	}
	if whole.Cap() > 4*len(data)+4096 {
		t.Fatalf("%d bytes are held for %d", whole.Cap(), len(data))
	}
	first, second := rowsReceiver(), rowsReceiver()
	if first.decode(kind, whole.Bytes(), 2) != nil { // even of a frame that is cut short, which is easier to find
		return
	}
	sent := vector.AppendColumns(nil, first.received.Columns, first.received.Rows)
	if _, err := second.received.ReadColumns(sent); err != nil || !bytes.Equal(sent, vector.AppendColumns(nil, second.received.Columns, second.received.Rows)) {
		t.Fatalf("the rows do not survive a round trip: %v", err)
	}
}
