package main

import (
	"strconv"
	"strings"
	"time"
)

// Dates are days, and times are seconds, since 1990-01-01.

const day = 86400

var (
	epoch = time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	dates []string
)

func date(y, m, d int) int {
	return int(time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC).Sub(epoch) / (24 * time.Hour))
}

var y1992, y1995, y2015, y2023, y2024 = date(1992, 1, 1), date(1995, 6, 17), date(2015, 1, 1), date(2023, 1, 1), date(2024, 1, 1)

// writer builds rows. Its methods append text; end closes a field.
type writer struct {
	rng
	b   []byte
	sep byte
	at  int // where the open field began
}

func (w *writer) s(s string) *writer { w.b = append(w.b, s...); return w }
func (w *writer) i(n int) *writer    { w.b = strconv.AppendInt(w.b, int64(n), 10); return w }

func (w *writer) padded(n, width int) *writer {
	w.b = append(w.b, "0000000000"[:width]...)
	for p := len(w.b) - 1; n > 0; p, n = p-1, n/10 {
		w.b[p] = byte('0' + n%10)
	}
	return w
}

// fixed appends n / 10^places.
func (w *writer) fixed(n, places int) *writer {
	if n < 0 {
		w.s("-")
		n = -n
	}
	unit := [...]int{1, 10, 100, 1e3, 1e4, 1e5, 1e6}[places]
	return w.i(n/unit).s(".").padded(n%unit, places)
}

func (w *writer) hex(digits int) *writer {
	for x := w.next(); digits > 0; digits, x = digits-1, x>>4 {
		w.b = append(w.b, "0123456789abcdef"[x&15])
	}
	return w
}

func (w *writer) date(d int) *writer { return w.s(dates[d]) }

func (w *writer) time(t int, between string) *writer {
	return w.date(t/day).s(between).padded(t%day/3600, 2).s(":").padded(t%3600/60, 2).s(":").padded(t%60, 2)
}

func (w *writer) words(n int) *writer {
	for w.s(w.popular(words)); n > 1; n-- {
		w.s(" ").s(w.popular(words))
	}
	return w
}

func (w *writer) end() { w.b = append(w.b, w.sep); w.at = len(w.b) }

// quoted closes a field in quotes, doubling those inside.
func (w *writer) quoted() {
	field := strings.ReplaceAll(string(w.b[w.at:]), `"`, `""`)
	w.b = w.b[:w.at]
	w.s(`"`).s(field).s(`"`).end()
}

// text closes a field, in quotes only if it needs them.
func (w *writer) text() {
	for _, c := range w.b[w.at:] {
		if c == w.sep || c == '"' || c == '\n' {
			w.quoted()
			return
		}
	}
	w.end()
}

// double appends a number in [0, most) with all the digits that a double has.
func (w *writer) double(most int) *writer {
	w.b = strconv.AppendFloat(w.b, float64(w.next()>>11)/(1<<53)*float64(most), 'f', -1, 64)
	return w
}
