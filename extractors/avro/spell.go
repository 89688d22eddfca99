package avro

import (
	"github.com/twmb/avro"

	"github.com/usql/usql/lang/value"
)

// speller appends the next value as text.
type speller func(c *cursor, dst []byte) []byte

// spellerFor spells a scalar as a text file has it, and anything else as JSON.
// s is neither null nor a union.
func spellerFor(s *shape) speller {
	switch {
	case s.timeUnit() != 0:
		read := s.dateTimeReader()
		return func(c *cursor, dst []byte) []byte { return read(c).AppendRoundTrip(dst) }
	case s.logical == "decimal":
		return func(c *cursor, dst []byte) []byte {
			wide := s.wideDecimal(c, c.bytes(s))
			return append(dst, wide.StringFixed(-wide.Exponent())...)
		}
	case s.logical == "uuid" && s.kind == kindFixed:
		return func(c *cursor, dst []byte) []byte { return s.guid(c).Append(dst) }
	}
	switch s.kind {
	case kindBoolean:
		return func(c *cursor, dst []byte) []byte { return value.AppendBool(dst, c.boolean()) }
	case kindInteger:
		return func(c *cursor, dst []byte) []byte { return value.AppendInt(dst, c.long()) }
	case kindFloat:
		return func(c *cursor, dst []byte) []byte { return value.AppendFloat32(dst, c.float()) }
	case kindDouble:
		return func(c *cursor, dst []byte) []byte { return value.AppendFloat64(dst, c.double()) }
	case kindString, kindBytes, kindFixed:
		return func(c *cursor, dst []byte) []byte { return append(dst, c.validText(c.bytes(s))...) }
	case kindEnum:
		return func(c *cursor, dst []byte) []byte {
			if i, ok := c.index(len(s.Symbols)); ok {
				return append(dst, s.Symbols[i]...)
			}
			return dst
		}
	}
	return jsonSpeller(s)
}

// jsonSpeller hands a value to the library, once skip has found it within the limits.
func jsonSpeller(s *shape) speller {
	const most = 16 << 20
	schema, schemaErr := s.Schema(avro.WithLaxNames(nil))
	return func(c *cursor, dst []byte) []byte {
		start, spelled, err := c.at, c.spelled, schemaErr
		if c.skip(s, 0); c.at-start+c.spelled-spelled > most {
			c.refuse("declare it as an array or a map, or leave it out", "the value is too large to read as JSON, for which the limit is %d MiB", most>>20)
		}
		if c.err != nil {
			return dst
		}
		var decoded any
		if err == nil {
			_, err = schema.Decode(c.data[start:c.at], &decoded)
		}
		if err == nil {
			dst, err = schema.AppendEncodeJSON(dst, decoded)
		}
		if err != nil {
			c.fail(err)
		}
		return dst
	}
}
