package value

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Append appends g in lower case with hyphens.
func (g Guid) Append(dst []byte) []byte {
	var digits [32]byte
	hex.Encode(digits[:], g[:])
	dst = append(append(dst, digits[:8]...), '-')
	for i := 8; i < 20; i += 4 {
		dst = append(dst, digits[i], digits[i+1], digits[i+2], digits[i+3], '-')
	}
	return append(dst, digits[20:]...)
}

func (g Guid) String() string { return string(g.Append(nil)) }

// Cmp returns -1, 0 or 1 as g sorts before, with or after h.
func (g Guid) Cmp(h Guid) int { return bytes.Compare(g[:], h[:]) }

// SwapBytes converts between the order of g's text and that of .NET's
// ToByteArray, where the first three groups are little-endian.
func (g Guid) SwapBytes() Guid {
	slices.Reverse(g[:4])
	slices.Reverse(g[4:6])
	slices.Reverse(g[6:8])
	return g
}

// GuidFormat is one of the letters N, D, B, P and X.
type GuidFormat byte

// CompileGuidFormat checks a format string; an empty one means D.
func CompileGuidFormat(format string) (GuidFormat, error) {
	if format == "" {
		return 'D', nil
	}
	if len(format) != 1 || !strings.Contains("NDBPXndbpx", format) {
		return 0, fmt.Errorf("%q is not a Guid format; use N, D, B, P or X", format)
	}
	return GuidFormat(format[0] &^ 0x20), nil
}

// Append appends g in this format.
func (f GuidFormat) Append(dst []byte, g Guid) []byte {
	switch f {
	case 'N':
		return hex.AppendEncode(dst, g[:])
	case 'B':
		return append(g.Append(append(dst, '{')), '}')
	case 'P':
		return append(g.Append(append(dst, '(')), ')')
	case 'X':
		dst = hex.AppendEncode(append(dst, "{0x"...), g[:4])
		dst = hex.AppendEncode(append(dst, ",0x"...), g[4:6])
		dst = hex.AppendEncode(append(dst, ",0x"...), g[6:8])
		dst = hex.AppendEncode(append(dst, ",{0x"...), g[8:9])
		for i := 9; i < 16; i++ {
			dst = hex.AppendEncode(append(dst, ",0x"...), g[i:i+1])
		}
		return append(dst, "}}"...)
	}
	return g.Append(dst)
}

// ParseGuid parses any of the five formats.
func ParseGuid(s string) (Guid, bool) {
	for _, format := range []GuidFormat("DNBPX") {
		if g, ok := ParseGuidExact(s, format); ok {
			return g, true
		}
	}
	return Guid{}, false
}

// ParseGuidExact parses one format, with white space allowed around it.
func ParseGuidExact(s string, format GuidFormat) (Guid, bool) {
	s = strings.TrimSpace(s)
	switch {
	case format == 'X':
		return parseGuidStruct(s)
	case format == 'N' && len(s) == 32:
		return decodeGuid([]byte(s))
	case len(s) == 38 && (format == 'B' && s[0] == '{' && s[37] == '}' || format == 'P' && s[0] == '(' && s[37] == ')'):
		s = s[1:37]
	case format != 'D' || len(s) != 36:
		return Guid{}, false
	}
	if s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return Guid{}, false
	}
	var digits [32]byte
	copy(digits[:8], s[:8])
	copy(digits[8:12], s[9:13])
	copy(digits[12:16], s[14:18])
	copy(digits[16:20], s[19:23])
	copy(digits[20:], s[24:36])
	return decodeGuid(digits[:])
}

func decodeGuid(digits []byte) (g Guid, ok bool) {
	if _, err := hex.Decode(g[:], digits); err != nil {
		return Guid{}, false
	}
	return g, true
}

// parseGuidStruct parses {0x…,0x…,0x…,{0x…,…}}, ignoring white space.
func parseGuidStruct(s string) (Guid, bool) {
	if !strings.HasPrefix(s, "{") {
		return Guid{}, false
	}
	s, closed := strings.CutSuffix(strings.ToLower(strings.Join(strings.Fields(s), "")), "}}")
	groups := strings.SplitN(s, ",", 11)
	if !closed || len(groups) != 11 {
		return Guid{}, false
	}
	g := make([]byte, 0, 16)
	for i, size := range [...]int{4, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1} {
		prefix := "0x"
		if i == 0 || i == 3 {
			prefix = "{0x"
		}
		digits, found := strings.CutPrefix(groups[i], prefix)
		v, err := strconv.ParseUint(digits, 16, 8*size)
		if !found || err != nil {
			return Guid{}, false
		}
		for size--; size >= 0; size-- {
			g = append(g, byte(v>>(8*size)))
		}
	}
	return Guid(g), true
}
