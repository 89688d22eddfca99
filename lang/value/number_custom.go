package value

import (
	"strings"
	"unicode/utf8"
)

// customFormat is a pattern such as #,##0.00;(#,##0.00);zero. A section that
// is left out or empty is the positive one, which adds a minus sign.
type customFormat struct{ positive, negative, zero *section }

// section lays out one sign of number.
type section struct {
	pieces            []piece
	whole, fraction   int // the placeholders before and after the point
	wholeZeros        int // the places before the point that always show
	fractionZeros     int // and those after it
	shift             int // the power of ten from percent signs and scaling commas
	grouped, exponent bool
}

// piece is a digit placeholder (0), the point, an exponent (E) or text (a quote).
type piece struct {
	kind byte
	text string
}

func compileCustom(format string) *customFormat {
	var sections [3]*section
	rest := cursor(format)
	for i := range sections {
		if i == 0 || rest != "" && rest[0] != ';' {
			sections[i] = compileSection(&rest)
		} else {
			sections[i] = sections[0]
		}
		rest.take(';')
	}
	return &customFormat{sections[0], sections[1], sections[2]}
}

func compileSection(c *cursor) *section {
	s := &section{}
	hasPoint, commas := false, 0 // commas counts those since the last placeholder
	for *c != "" && (*c)[0] != ';' {
		switch first := (*c)[0]; {
		case c.take('0') || c.take('#'):
			s.addPlaceholder(first == '0', hasPoint)
			if commas > 0 && !hasPoint {
				s.grouped, commas = true, 0
			}
		case c.take('.'):
			if !hasPoint {
				s.pieces, hasPoint = append(s.pieces, piece{kind: '.'}), true
			}
		case c.take(','):
			if s.whole > 0 && !hasPoint {
				commas++
			}
		default:
			s.addText(c)
		}
	}
	s.shift -= 3 * commas
	return s
}

func (s *section) addPlaceholder(zero, afterPoint bool) {
	s.pieces = append(s.pieces, piece{kind: '0'})
	if afterPoint {
		if s.fraction++; zero {
			s.fractionZeros = s.fraction
		}
	} else if s.whole++; zero || s.wholeZeros > 0 {
		s.wholeZeros++
	}
}

func (s *section) addText(c *cursor) {
	rest := string(*c)
	r, size := utf8.DecodeRuneInString(rest)
	p := piece{'"', rest[:size]}
	switch r {
	case '%':
		s.shift += 2
	case '‰':
		s.shift += 3
	case '\'', '"':
		p.text, _, _ = strings.Cut(rest[1:], p.text)
		size = min(len(p.text)+2, len(rest))
	case '\\':
		_, size = utf8.DecodeRuneInString(rest[1:])
		size++
		p.text = rest[1:size]
	case 'E', 'e':
		after := cursor(rest[1:])
		after.sign()
		if strings.HasPrefix(string(after), "0") {
			size = len(rest) - len(strings.TrimLeft(string(after), "0"))
			if p.text = rest[:size]; !s.exponent {
				p.kind, s.exponent = 'E', true
			}
		}
	}
	s.pieces, *c = append(s.pieces, p), cursor(rest[size:])
}

func (f *customFormat) append(dst []byte, n *number) []byte {
	s := f.positive
	if n.negative {
		s = f.negative
	}
	if n.point += s.shift; s.exponent {
		n.round(s.whole + s.fraction)
	} else {
		n.round(n.point + s.fraction)
	}
	if n.count == 0 {
		s = f.zero
	}
	return s.append(appendMinus(dst, n.negative && s == f.positive), n)
}

func (s *section) append(dst []byte, n *number) []byte {
	exponent := 0
	if s.exponent {
		exponent = n.rescale(s.whole)
	}
	// The places from highest to lowest show; the first placeholder takes any extra.
	highest, lowest := max(n.point, s.wholeZeros), min(n.point-n.count, -s.fractionZeros, 0)+1
	place := max(n.point, s.whole)
	for _, p := range s.pieces {
		for ; place > s.whole && (p.kind == '0' || p.kind == '.'); place-- {
			dst = n.appendPlace(dst, place, s.grouped)
		}
		switch p.kind {
		case '0':
			if place <= highest && place >= lowest {
				dst = n.appendPlace(dst, place, s.grouped)
			}
			place--
		case '.':
			if lowest <= 0 && s.fraction > 0 {
				dst = append(dst, '.')
			}
		case 'E':
			dst = appendExponent(dst, p.text[0], exponent, min(strings.Count(p.text, "0"), 10), p.text[1] == '+')
		default:
			dst = append(dst, p.text...)
		}
	}
	return dst
}
