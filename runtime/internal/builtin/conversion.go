package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// The Parse and ToString members of numbers, dates and Guids share two kernels,
// which compile their settings once.

// settings are the arguments that follow the text or the value.
type settings struct {
	formats   []string
	styles    int32 // NumberStyles, DateTimeStyles or TimeSpanStyles
	hasStyles bool
	culture   value.Culture
	now       value.DateTime // for what a date leaves out
}

func (s settings) format() string {
	if len(s.formats) == 0 {
		return ""
	}
	return s.formats[0]
}

// withSettings prepares what compile makes of the arguments from 1 up to end.
func withSettings[P any](c *call, end int, compile func(settings) (P, error)) []P {
	return prepared(c, func(args []any) (P, error) {
		s := settings{now: c.Run.Now}
		for _, arg := range args {
			switch arg := arg.(type) {
			case string:
				s.formats = []string{arg}
			case []any:
				s.formats = []string{}
				for _, item := range arg {
					format, _ := item.(string)
					s.formats = append(s.formats, format)
				}
			case int32:
				s.styles, s.hasStyles = arg, true
			case value.Culture:
				s.culture = arg
			}
		}
		return compile(s)
	}, []int{1, 2, 3}[:end-1]...)
}

// toString is the kernel of a ToString that uses the given format unless the call has one.
func toString(usual string) Prepare {
	return kernel(func(c *call) error {
		v := c.args[0]
		formats := withSettings(c, len(c.args), func(s settings) (*checkedFormat, error) {
			format, err := compileFormat(v.Type.Plain(), cmp.Or(s.format(), usual), s.culture)
			return &checkedFormat{format, err}, nil
		})
		return eachText(c, func(dst []byte, row int32) ([]byte, error) {
			switch f := formats[row]; {
			case f.err == nil:
				return f.write(dst, v, row), nil
			case !isNonFinite(v, row):
				return nil, badFormat(f.err)
			}
			return appendValue(dst, v, row), nil
		})
	})
}

// checkedFormat is a formatter, or why there is none.
type checkedFormat struct {
	write formatter
	err   error
}

// isNonFinite reports whether a row is NaN or an infinity, which .NET names without reading the format.
func isNonFinite(v *vector.Vector, row int32) bool {
	var f float64
	switch v.Type.Kind {
	case types.KindFloat:
		f = float64(vector.Values[float32](v)[row])
	case types.KindDouble:
		f = vector.Values[float64](v)[row]
	}
	return math.IsNaN(f) || math.IsInf(f, 0)
}

// badFormat takes an error that already says what to write instead.
func badFormat(err error) error { return throw("FormatException", "", "%v", err) }

// formatEntries returns the four ToString overloads. The example x gives plain
// by default, and formatted in the given format.
func formatEntries(owner, x, plain, format, formatted string) []Entry {
	k := toString("")
	return expand([]Entry{
		total("string $T.ToString()", k, "$x.ToString()", plain),
		total("string $T.ToString(IFormatProvider provider)", k, "$x.ToString(CultureInfo.CurrentCulture)", plain),
		partial("string $T.ToString(string format)", k, "$x.ToString($f)", formatted),
		partial("string $T.ToString(string format, IFormatProvider provider)", k, "$x.ToString($f, "+invariant+")", formatted),
	}, "$T", owner, "$x", x, "$f", format)
}

// invariant is the culture of most examples.
const invariant = "CultureInfo.InvariantCulture"

// parser reads one type from text.
type parser[T any] struct {
	keyword string // how a script spells the type
	compile func(settings) (func(string) (T, error), error)
}

// onFailure is what a parse does with text that it cannot read.
type onFailure uint8

const (
	throwAlways     onFailure = iota // Parse
	throwUnlessNull                  // Convert, for which null is zero
	reportFalse                      // TryParse, whose last argument takes the value
)

func (p parser[T]) kernel(mode onFailure) Prepare {
	return kernel(func(c *call) error {
		var values []T
		var parsed []bool
		end := len(c.args)
		if mode == reportFalse {
			end--
			values, parsed = outputs[T](c, end), results[bool](c)
		} else {
			values = results[T](c)
		}
		parse, texts := withSettings(c, end, p.compile), c.args[0]
		if mode == throwAlways {
			c.require(0)
		}
		spans := texts.Spans()
		for _, row := range c.rows {
			var v, zero T
			err := value.ErrSyntax
			if !texts.IsNull(row) {
				v, err = parse[row](spans[row].In(texts.Bytes))
			}
			if err != nil {
				if thrown, ok := err.(*Exception); ok {
					return fail(row, thrown)
				}
				if v = zero; mode != reportFalse && !texts.IsNull(row) {
					return fail(row, p.exception(texts.Str(row), err))
				}
			}
			if values[row] = v; parsed != nil {
				parsed[row] = err == nil
			}
		}
		return nil
	})
}

func (p parser[T]) exception(text string, err error) error {
	fix := fmt.Sprintf("filter such rows out first, or test them with %s.TryParse", p.keyword)
	switch {
	case errors.Is(err, errNullFormat):
		return nullArgument("format")
	case errors.Is(err, value.ErrRange):
		return outOfRange(diag.Quote(text), p.keyword)
	case errors.Is(err, value.ErrSyntax):
		if strings.HasPrefix(p.keyword, "DateTime") {
			fix = `dates are read month first; give another format to ParseExact, such as "dd/MM/yyyy", or ` + fix
		}
		return throw("FormatException", fix, "%s is not a valid %s", diag.Quote(text), p.keyword)
	}
	return throw("FormatException", fix+"Exact", "%s cannot be read as a %s: %v", diag.Quote(text), p.keyword, err)
}

func outOfRange(v any, keyword string) error {
	return throw("OverflowException", "use a wider type, or filter such rows out first", "%v is outside the range of %s", shown(v), keyword)
}

// shown gives a float the text that a script would.
func shown(v any) any {
	switch v := v.(type) {
	case float64:
		return string(value.AppendFloat64(nil, v))
	case float32:
		return string(value.AppendFloat32(nil, v))
	}
	return v
}

// parse returns a static Parse or ParseExact, from its name and parameters.
func (p parser[T]) parse(owner, method, args, result string) Entry {
	name, _, _ := strings.Cut(method, "(")
	return partial("static "+p.keyword+" "+owner+"."+method, p.kernel(throwAlways), p.keyword+"."+name+"("+args+")", result)
}

// tryParse is parse for a TryParse, to which it adds the out parameter.
func (p parser[T]) tryParse(owner, method, args, result string) Entry {
	name, _, _ := strings.Cut(method, "(")
	entry := total("static bool "+owner+"."+strings.TrimSuffix(method, ")")+", out "+p.keyword+" result)", p.kernel(reportFalse),
		"new Func<"+p.keyword+">(() => { "+p.keyword+" x; "+p.keyword+"."+name+"("+args+", out x); return x; })()", result)
	entry.Throws = strings.Contains(method, "Styles") // which may be invalid
	return entry
}

// plainParser adapts a function that has no settings.
func plainParser[T any](keyword string, parse func(string) (T, bool)) parser[T] {
	return parser[T]{keyword, func(settings) (func(string) (T, error), error) {
		return func(s string) (T, error) { return orSyntaxError(parse(s)) }, nil
	}}
}

func orSyntaxError[T any](v T, ok bool) (T, error) {
	if !ok {
		return v, value.ErrSyntax
	}
	return v, nil
}

var errNullFormat = errors.New("the format is null")

// firstMatch parses by the first of the formats that fits. The search ends at
// an empty format, or at one for which compile gives an *Exception.
func firstMatch[T, F any](formats []string, compile func(string) (F, error), parse func(F, string) (T, error)) func(string) (T, error) {
	var compiled []F
	mismatch := fmt.Errorf("it does not match the format %s", diag.Quote(strings.Join(formats, " or ")))
	failure := mismatch
	for _, format := range formats {
		f, err := compile(format)
		if format == "" {
			failure = errors.New("the format is empty")
			break
		}
		if err == nil {
			compiled = append(compiled, f)
		}
		failure = cmp.Or(err, failure)
		if _, fatal := err.(*Exception); fatal {
			break
		}
	}
	return func(s string) (v T, err error) {
		for _, f := range compiled {
			if v, err = parse(f, s); err == nil {
				return v, nil
			}
		}
		switch {
		case formats == nil:
			return v, errNullFormat
		case s == "":
			return v, mismatch
		case len(formats) == 1 && errors.Is(err, value.ErrRange):
			return v, err
		}
		return v, failure
	}
}
