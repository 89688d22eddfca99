package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/usql/usql/lang/value/wtf8"
)

// The Framework sorts by letters, then accents, then case (small first), as
// the Unicode algorithm does. It differs in the order of punctuation, and in
// that "silent" characters such as the hyphen only break ties, which keeps
// "co-op" beside "coop".
const punctuationOrder = " \t\n\v\f\r!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>"

// asciiRanks gives each ASCII character its place, and 0 to the silent ones.
var asciiRanks = sync.OnceValue(func() *[utf8.RuneSelf]uint8 {
	var ranks [utf8.RuneSelf]uint8
	for i, b := range []byte(punctuationOrder + "0123456789abcdefghijklmnopqrstuvwxyz") {
		ranks[b], ranks[upperASCII(b)] = uint8(i+1), uint8(i+1)
	}
	return &ranks
})

// silent reports whether r is a control character, apostrophe or dash.
func silent(r rune) bool {
	if r < utf8.RuneSelf {
		return asciiRanks()[r] == 0
	}
	return r < 0xA0 && r != 0x85 || r == 0xAD || 0x2010 <= r && r <= 0x2015
}

// CulturalRank returns a number that is less only for a string that a culture sorts earlier, if s starts with ASCII.
func CulturalRank(s string) (rank uint64, ok bool) {
	const rankBits = 7
	ranks, shift := asciiRanks(), 64-rankBits
	for i := 0; i < len(s) && shift >= 0; i++ {
		if s[i] >= utf8.RuneSelf {
			return 0, false
		}
		if ranks[s[i]] != 0 {
			rank, shift = rank|uint64(ranks[s[i]])<<shift, shift-rankBits
		}
	}
	return rank, true
}

func compareCultural(a, b string, ignoreCase bool) int {
	if a == b {
		return 0
	}
	order, decided := compareASCII(a, b, ignoreCase)
	if !decided {
		order = collateWords(a, b, ignoreCase)
	}
	if order != 0 {
		return order
	}
	var x, y [8]uint64
	return slices.Compare(appendSilent(x[:0], a), appendSilent(y[:0], b))
}

// compareASCII is collateWords for texts that are ASCII up to the letter that
// decides between them.
func compareASCII(a, b string, ignoreCase bool) (order int, decided bool) {
	ranks := asciiRanks()
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a) && a[i] < utf8.RuneSelf && ranks[a[i]] == 0 {
			i++
		}
		for j < len(b) && b[j] < utf8.RuneSelf && ranks[b[j]] == 0 {
			j++
		}
		switch {
		case i < len(a) && a[i] >= utf8.RuneSelf, j < len(b) && b[j] >= utf8.RuneSelf:
			return 0, false
		case i == len(a) || j == len(b):
			return cmp.Or(cmp.Compare(len(a)-i, len(b)-j), order), true
		case ranks[a[i]] != ranks[b[j]]:
			return cmp.Compare(ranks[a[i]], ranks[b[j]]), true
		case order == 0 && !ignoreCase:
			order = cmp.Compare(b[j], a[i])
		}
	}
}

// appendSilent appends a number for each silent character of s, such that the
// lists sort as the Framework breaks ties.
func appendSilent(dst []uint64, s string) []uint64 {
	place := uint64(0)
	for _, r := range s {
		switch {
		case r == 0 || ignorable(r) || isMark(r):
		case !silent(r):
			place += uint64(max(1, len(ligature(r))))
		case r == '\'' || r == '-' || r >= 0xAD: // these follow the control characters
			dst = append(dst, ^place<<24|1<<16|uint64(r))
		default:
			dst = append(dst, ^place<<24|uint64(r))
		}
	}
	return dst
}

// collator adapts the Unicode algorithm to the Framework's rules.
type collator struct {
	exact, caseless *collate.Collator
	// standIns replaces punctuation by the mark that has its place in Unicode's order.
	standIns [utf8.RuneSelf]byte
	a, b     []byte
	keys     collate.Buffer
}

var collators = sync.Pool{New: func() any {
	c := &collator{exact: collate.New(language.Und), caseless: collate.New(language.Und, collate.IgnoreCase)}
	marks := strings.Split(punctuationOrder, "")
	c.exact.SortStrings(marks)
	for i, mark := range marks {
		c.standIns[punctuationOrder[i]] = mark[0]
	}
	return c
}}

func (c *collator) rules(ignoreCase bool) *collate.Collator {
	if ignoreCase {
		return c.caseless
	}
	return c.exact
}

// spell writes to dst what the Unicode algorithm should see of s.
func (c *collator) spell(dst []byte, s string) []byte {
	dst = dst[:0]
	for s != "" {
		r, size := wtf8.Decode(s)
		s = s[size:]
		switch {
		case silent(r) || ignorable(r):
		case r < utf8.RuneSelf:
			dst = append(dst, cmp.Or(c.standIns[r], byte(r)))
		case ligature(r) != "":
			dst = append(dst, ligature(r)...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func collateWords(a, b string, ignoreCase bool) int {
	c := collators.Get().(*collator)
	defer collators.Put(c)
	c.a, c.b = c.spell(c.a, a), c.spell(c.b, b)
	order := c.rules(ignoreCase).Compare(c.a, c.b)
	if order == 0 && ignoreCase {
		return slices.Compare(forms(c.a), forms(c.b))
	}
	return order
}

// form numbers the wide characters, the katakana and the narrow characters, and is 0 for others.
func form(r rune) uint64 {
	switch {
	case 0xFF01 <= r && r <= 0xFF60, 0xFFE0 <= r && r <= 0xFFE6:
		return 1
	case 0x30A1 <= r && r <= 0x30FA, r == 0x30FD, r == 0x30FE:
		return 2
	case 0xFF61 <= r && r <= 0xFFEE:
		return 3
	}
	return 0
}

// forms gives the place and form of each character that has one. The library ignores them along with case, and .NET does not.
func forms(spelled []byte) (ties []uint64) {
	if !bytes.ContainsFunc(spelled, func(r rune) bool { return form(r) != 0 }) {
		return nil
	}
	const apartFromSilent = 2 << 16
	place := uint64(0)
	for _, r := range norm.NFD.String(string(spelled)) {
		if form(r) != 0 {
			ties = append(ties, ^place<<24|apartFromSilent|form(r))
		}
		if !unicode.Is(unicode.Mn, r) {
			place++
		}
	}
	return ties
}

func appendCulturalKey(dst []byte, s string, ignoreCase bool) []byte {
	c := collators.Get().(*collator)
	defer collators.Put(c)
	c.a = c.spell(c.a, s)
	c.keys.Reset()
	dst = append(dst, c.rules(ignoreCase).Key(&c.keys, c.a)...)
	var ties []uint64
	if ignoreCase {
		ties = forms(c.a)
	}
	for _, tie := range appendSilent(ties, s) {
		dst = binary.BigEndian.AppendUint64(dst, tie)
	}
	return dst
}
