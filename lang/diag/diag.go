// Package diag holds positions, errors and warnings, and shows them.
//
// An error that is, or wraps, a *Diagnostic is the fault of the script or its
// data. Any other error is the fault of the environment, or a bug.
package diag

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
)

// Diagnostic says where something is wrong, what it is, and what to do.
// A failure of an expression on a row has both a Span and a Place.
type Diagnostic struct {
	Warning bool
	Span    Span
	Place   Place
	Message string
	Fix     string
}

// Errorf returns an error at a span of a script.
func Errorf(at Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: at, Message: fmt.Sprintf(format, args...)}
}

// Join returns the diagnostics as one error, which is nil if there are none.
func Join(all []*Diagnostic) error {
	errs := make([]error, len(all))
	for i, d := range all {
		errs[i] = d
	}
	return errors.Join(errs...)
}

// DataErrorf returns an error at a place in a data file.
func DataErrorf(at Place, format string, args ...any) *Diagnostic {
	return &Diagnostic{Place: at, Message: fmt.Sprintf(format, args...)}
}

// Locate gives a place in the script to the diagnostic in err, if that has none in a script or in data. It returns err.
func Locate(at Span, err error) error {
	if d, ok := errors.AsType[*Diagnostic](err); ok && d.Span.Source == nil && d.Place.File == "" {
		d.Span = at
	}
	return err
}

// WithFix sets the advice, and returns d.
func (d *Diagnostic) WithFix(format string, args ...any) *Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// Suggest sets the advice to the candidate that name most likely misspells,
// if there is one, and returns d.
func (d *Diagnostic) Suggest(name string, candidates []string) *Diagnostic {
	if nearest := Nearest(name, candidates); nearest != "" {
		d.Fix = suggestion + nearest + "?"
	}
	return d
}

const suggestion = "did you mean "

// Suggests reports whether Suggest has found a candidate.
func (d *Diagnostic) Suggests() bool { return strings.HasPrefix(d.Fix, suggestion) }

// AsWarning turns d into a warning, and returns it.
func (d *Diagnostic) AsWarning() *Diagnostic {
	d.Warning = true
	return d
}

// Nearest returns the candidate that name most likely misspells, or "".
func Nearest(name string, candidates []string) string {
	const longestName = 256 // the distance takes quadratic time
	if len(name) > longestName {
		return ""
	}
	length := utf8.RuneCountInString(name) // as the distance counts
	nearest, least := "", max(2, length/3)+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < least && distance < length {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Quote shows a user's value in a message: quoted, cut to a readable length,
// and with control characters escaped so that they cannot drive a terminal.
func Quote(text string) string {
	const most = 80
	count := 0
	for i := range text {
		if count++; count > most {
			return strconv.QuoteToGraphic(text[:i]) + "..."
		}
	}
	return strconv.QuoteToGraphic(text)
}

// Count shows a number of things in a message, as in "1 file" or "1,200 rows".
func Count[N int | int64](n N, noun string) string { return english.Plural(int(n), noun, "") }

// Error renders d, in several lines if it has a source line or a fix.
func (d *Diagnostic) Error() string {
	var b strings.Builder
	severity := "error"
	if d.Warning {
		severity = "warning"
	}
	switch {
	case d.Span.Source != nil:
		line, column := d.Span.Source.Position(d.Span.Start)
		fmt.Fprintf(&b, "%s:%d:%d: %s: %s", d.Span.Source.Name, line, column, severity, d.Message)
		excerpt(&b, d.Span, line, column)
		callers(&b, d.Span.Source.Caller)
		if d.Place.File != "" {
			fmt.Fprintf(&b, "\n  row: %s", d.Place)
		}
	case d.Place.File != "":
		fmt.Fprintf(&b, "%s: %s: %s", d.Place, severity, d.Message)
	default:
		fmt.Fprintf(&b, "%s: %s", severity, d.Message)
	}
	if d.Fix != "" {
		b.WriteString("\n  fix: " + d.Fix)
	}
	return strings.Map(visible, b.String())
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// excerpt writes the span's first line, cut around the span, and underlines it.
func excerpt(b *strings.Builder, at Span, line, column int) {
	const margin = 80
	text := []rune(strings.ReplaceAll(at.Source.Line(line), "\t", " "))
	start := min(column-1, len(text))
	from, to := max(0, start-margin), min(len(text), start+margin)
	width := max(1, min(len([]rune(at.Text())), to-start))
	number := strconv.Itoa(line)
	fmt.Fprintf(b, "\n  %s | %s\n  %*s | %*s%s",
		number, string(text[from:to]), len(number), "", start-from, "", strings.Repeat("^", width))
}

// callers writes the chain of calls that ends in call, without the middle of a long one.
func callers(b *strings.Builder, call Span) {
	const most = 4
	for depth := 0; call.Source != nil; depth, call = depth+1, call.Source.Caller {
		if depth < most || call.Source.Caller.Source == nil {
			line, column := call.Source.Position(call.Start)
			fmt.Fprintf(b, "\n  called from: %s:%d:%d", call.Source.Name, line, column)
		} else if depth == most {
			b.WriteString("\n  ...")
		}
	}
}

// visible keeps a script's or a file name's control characters off the terminal.
func visible(r rune) rune {
	if r != '\n' && unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
