package builtin

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"reflect"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// appendIdentity appends bytes that are the same only for rows that nothing can tell apart.
func appendIdentity(dst []byte, v *vector.Vector, row int32) []byte {
	return appendKey(dst, v, row, true)
}

// AppendEquality appends bytes that are the same exactly for rows that are Equal.
// Arrays, which are values here, are equal if their elements are.
func AppendEquality(dst []byte, v *vector.Vector, row int32) []byte {
	return appendKey(dst, v, row, false)
}

func appendKey(dst []byte, v *vector.Vector, row int32, exact bool) []byte {
	if v.IsNull(row) {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	switch v.Layout() {
	case vector.Fixed:
		return appendFixedKey(dst, v, row, exact)
	case vector.Text:
		s := v.Str(row)
		return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
	case vector.List:
		span := v.Spans()[row]
		dst = binary.AppendUvarint(dst, uint64(span.Len))
		for i := range span.Len {
			dst = appendKey(dst, v.Children[0], int32(span.Offset+i), exact)
		}
	case vector.Record:
		for _, field := range v.Children {
			dst = appendKey(dst, field, row, exact)
		}
	case vector.Boxed:
		return appendObjectKey(dst, v.Objects[row], exact)
	}
	return dst
}

func appendObjectKey(dst []byte, x any, exact bool) []byte {
	if o, ok := x.(*Object); ok {
		return appendKey(append(append(dst, o.Type().String()...), 0), o.Vector, o.Row, exact)
	}
	switch r := reflect.ValueOf(x); {
	case r.Kind() == reflect.Pointer:
		return binary.LittleEndian.AppendUint64(dst, uint64(r.Pointer()))
	case r.CanInt():
		return binary.AppendVarint(dst, r.Int())
	}
	return append(fmt.Appendf(dst, "%#v", x), 0)
}

func appendFixedKey(dst []byte, v *vector.Vector, row int32, exact bool) []byte {
	word := binary.LittleEndian.AppendUint64
	switch kind := v.Type.Kind; {
	case exact:
	case kind == types.KindFloat:
		return word(dst, floatKey(float64(vector.Values[float32](v)[row])))
	case kind == types.KindDouble:
		return word(dst, floatKey(vector.Values[float64](v)[row]))
	case kind == types.KindDecimal:
		return vector.Values[value.Decimal](v)[row].AppendSortKey(dst)
	case kind == types.KindDateTime:
		return word(dst, uint64(vector.Values[value.DateTime](v)[row].Ticks()))
	case kind == types.KindDateTimeOffset:
		return word(dst, uint64(vector.Values[value.DateTimeOffset](v)[row].UTC))
	}
	switch _, width := vector.LayoutOf(v.Type); width {
	case 1:
		return append(dst, vector.Values[byte](v)[row])
	case 2:
		return append(dst, vector.Values[[2]byte](v)[row][:]...)
	case 4:
		return append(dst, vector.Values[[4]byte](v)[row][:]...)
	case 8:
		return append(dst, vector.Values[[8]byte](v)[row][:]...)
	}
	return append(dst, vector.Values[[16]byte](v)[row][:]...)
}

// floatKey makes the two zeros one value, and all NaNs another.
func floatKey(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return 1
	}
	return math.Float64bits(f) + 2
}

// keySet numbers distinct keys from 0. Unlike a map, it allocates nothing for each.
type keySet struct {
	key   []byte // room to build a key in
	keys  vector.Encoded
	slots []keySlot
}

type keySlot struct {
	hash uint32
	next int32 // one more than the key's number, or 0 if the slot is free
}

var keySeed = maphash.MakeSeed()

func (s *keySet) len() int { return s.keys.Len() }

// reset empties the set, and sizes it for as many keys as it had.
func (s *keySet) reset() { s.resetFor(s.len()) }

func (s *keySet) resetFor(keys int) {
	s.slots = sized(s.slots, max(16, 2<<bits.Len(uint(keys))))
	clear(s.slots)
	s.keys.Reset()
}

func (s *keySet) check(row int32) error {
	return cmp.Or(checkBoxed(row, s.len()), CheckText(row, 0, len(s.keys.Bytes)))
}

// add returns the number of s.key, and whether it is new.
func (s *keySet) add() (number int32, added bool) {
	if 2*s.len() >= len(s.slots) {
		old := s.slots
		s.slots = make([]keySlot, 2*len(old))
		for _, slot := range old {
			if slot.next != 0 {
				*s.find(slot.hash, nil) = slot
			}
		}
	}
	hash := uint32(maphash.Bytes(keySeed, s.key))
	slot := s.find(hash, s.key)
	if added = slot.next == 0; added {
		s.keys.Add(s.key)
		*slot = keySlot{hash, int32(s.len())}
	}
	return slot.next - 1, added
}

// find returns the slot that has a key, or else a free one. No key is empty.
func (s *keySet) find(hash uint32, key []byte) *keySlot {
	for i := hash; ; i++ {
		slot := &s.slots[i&uint32(len(s.slots)-1)]
		if slot.next == 0 || slot.hash == hash && string(s.keys.Row(int(slot.next-1))) == string(key) {
			return slot
		}
	}
}
