package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Normalize returns s in a normalization form, however many marks follow one
// another. The library breaks a run of over 30 with U+034F, and .NET does not.
func Normalize(form norm.Form, s string) string {
	normal := form.String(s)
	if normal == s || strings.Count(normal, norm.GraphemeJoiner) == strings.Count(s, norm.GraphemeJoiner) {
		return normal
	}
	apart := norm.NFD
	if form == norm.NFKC || form == norm.NFKD {
		apart = norm.NFKD
	}
	points := decompose(apart, s)
	if form != apart {
		points = compose(points)
	}
	var joined strings.Builder
	for _, point := range points {
		joined.WriteString(point.text)
	}
	return joined.String()
}

// codePoint has a canonical combining class, which is 0 unless it is a mark that can change places.
type codePoint struct {
	text  string
	class uint8
}

// decompose returns the parts of each code point, with each run of marks in the order of their classes.
func decompose(form norm.Form, s string) (points []codePoint) {
	for whole := range strings.SplitSeq(s, "") {
		for part := range strings.SplitSeq(form.String(whole), "") {
			points = append(points, codePoint{part, form.PropertiesString(part).CCC()})
		}
	}
	for start := 0; start < len(points); start++ {
		end := start
		for end < len(points) && points[end].class != 0 {
			end++
		}
		slices.SortStableFunc(points[start:end], func(a, b codePoint) int { return cmp.Compare(a.class, b.class) })
		start = end
	}
	return points
}

// compose joins each code point to the last of class 0, if there is a character
// for the two, and nothing of its own class or above is left between them.
func compose(points []codePoint) []codePoint {
	kept, base := points[:0], -1
	for _, point := range points {
		if last := len(kept) - 1; base >= 0 && (base == last || kept[last].class < point.class) {
			if both := norm.NFC.String(kept[base].text + point.text); utf8.RuneCountInString(both) == 1 {
				kept[base].text = both
				continue
			}
		}
		if point.class == 0 {
			base = len(kept)
		}
		kept = append(kept, point)
	}
	return kept
}
