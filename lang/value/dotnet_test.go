package value_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/lang/value"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the questions for Mono")
	questions = flag.Int("questions", 20_000, "how many questions to ask Mono")
)

func TestRecordedAnswers(t *testing.T) { checkTable(t, "testdata/dotnet.tsv", answer) }

// checkTable checks lines whose last field is the answer to the others.
func checkTable(t *testing.T, path string, answer func(string) string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSuffix(line, "\n"); line == "" || line[0] == '#' {
			continue
		}
		last := strings.LastIndexByte(line, '\t')
		if got, want := answer(line[:last]), line[last+1:]; got != want {
			t.Errorf("%q gives %q, want %q", line[:last], got, want)
		}
	}
}

func TestAgainstMono(t *testing.T) {
	need.Programs(t, "mcs")
	oracle := filepath.Join(t.TempDir(), "oracle.exe")
	if out, err := exec.CommandContext(t.Context(), "mcs", "-out:"+oracle, "testdata/oracle.cs").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	g, asked := newGenerator(*seed), make([]string, *questions)
	for i := range asked {
		asked[i] = strings.Join(g.question(), "\t")
	}
	mono := exec.CommandContext(t.Context(), "mono", oracle)
	mono.Env = append(os.Environ(), "TZ=UTC")
	mono.Stdin = strings.NewReader(strings.Join(asked, "\n"))
	out, err := mono.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers, faults := strings.Split(string(out), "\n"), map[string]int{}
	for i, question := range asked {
		if got := answer(question); got != answers[i] && !isMonoRounding(question, got, answers[i]) {
			op, _, _ := strings.Cut(question, "\t")
			if faults[op]++; faults[op] <= 8 {
				t.Errorf("%q gives %q, want %q", question, got, answers[i])
			}
		}
	}
	if len(faults) > 0 {
		t.Log("faults:", faults)
	}
}

// isMonoRounding excuses Mono's parser, which is sometimes a unit in the last place off.
func isMonoRounding(question, got, want string) bool {
	return strings.HasPrefix(question, "parse double") && got != "error" && math.Nextafter(double(got), double(want)) == double(want)
}

// answer is our side of testdata/oracle.cs.
func answer(question string) string {
	f := strings.Split(question+"\t\t\t\t", "\t")
	switch verb, noun, _ := strings.Cut(f[0], " "); verb {
	case "format":
		return format(noun, f[1], f[2], culture(f[3]))
	case "parse":
		return parse(noun, f[1], f[2], culture(f[3]), f[4])
	}
	return compute(f[0], f[1], f[2], f[3])
}

func compute(op, a, b, c string) string {
	switch op {
	case "+":
		return show(dec(a).Add(dec(b)))
	case "-":
		return show(dec(a).Sub(dec(b)))
	case "*":
		return show(dec(a).Mul(dec(b)))
	case "/":
		return show(dec(a).Div(dec(b)))
	case "%":
		return show(dec(a).Rem(dec(b)))
	case "compare":
		return strconv.Itoa(dec(a).Cmp(dec(b)))
	case "round":
		return dec(a).Round(integer(b), value.MidpointRounding(integer(c))).String()
	case "floor":
		return dec(a).Floor().String()
	case "ceiling":
		return dec(a).Ceiling().String()
	case "decimal to double":
		return floatBits(dec(a).Float64())
	case "double to decimal":
		return show(value.DecimalFromFloat64(double(a)))
	case "float to decimal":
		return show(value.DecimalFromFloat32(float32(double(a))))
	case "add days":
		return show(date(a).AddUnits(double(b), value.TicksPerDay))
	case "add months":
		return show(date(a).AddMonths(integer(b)))
	case "week":
		return strconv.Itoa(date(a).WeekOfYear(value.CalendarWeekRule(integer(b)), integer(c)))
	case "to OLE":
		return show(date(a).OADate())
	case "from OLE":
		return show(value.DateTimeFromOADate(double(a)))
	}
	return "no such question"
}

func format(noun, v, pattern string, culture value.Culture) string {
	switch noun {
	case "long":
		if f, err := value.CompileNumberFormat(pattern, culture, value.Integers); err == nil {
			return string(f.AppendInt(nil, int64(integer(v)), 64))
		}
	case "decimal":
		if f, err := value.CompileNumberFormat(pattern, culture, value.Decimals); err == nil {
			return string(f.AppendDecimal(nil, dec(v)))
		}
	case "double":
		if f, err := value.CompileNumberFormat(pattern, culture, value.Floats); err == nil {
			return string(f.AppendFloat64(nil, double(v)))
		}
	case "float":
		if f, err := value.CompileNumberFormat(pattern, culture, value.Floats); err == nil {
			return string(f.AppendFloat32(nil, float32(double(v))))
		}
	case "date":
		if f, err := value.CompileDateFormat(pattern, culture); err == nil {
			return string(f.Append(nil, date(v)))
		}
	case "offset":
		o, _ := value.ParseDateTimeOffset(v, culture, 0, 0)
		if f, err := value.CompileOffsetFormat(pattern, culture); err == nil {
			return string(f.AppendOffset(nil, o))
		}
	case "span":
		if f, err := value.CompileTimeSpanFormat(pattern); err == nil {
			return string(f.Append(nil, value.TimeSpan(integer(v))))
		}
	case "guid":
		g, ok := value.ParseGuid(v)
		if f, err := value.CompileGuidFormat(pattern); ok && err == nil {
			return string(f.Append(nil, g))
		}
	}
	return "error"
}

func parse(noun, s, style string, culture value.Culture, pattern string) string {
	numberStyles, dateStyles := value.NumberStyles(integer(style)), value.DateTimeStyles(integer(style))
	switch noun {
	case "int":
		return show(value.ParseInt(s, 32, numberStyles, value.EnUS))
	case "ulong":
		return show(value.ParseUint(s, 64, numberStyles, value.EnUS))
	case "decimal":
		return show(value.ParseDecimal(s, numberStyles, value.EnUS))
	case "double":
		return show(value.ParseFloat64(s, numberStyles, value.EnUS))
	case "date":
		return showIf(value.ParseDateTime(s, culture, dateStyles, 0))
	case "offset":
		return showIf(value.ParseDateTimeOffset(s, culture, dateStyles, 0))
	case "span":
		span, err := value.ParseTimeSpan(s)
		return showIf(span, err == nil)
	case "exact":
		if f, err := value.CompileDateFormat(pattern, culture); err == nil && pattern != "" {
			return showIf(f.Parse(s, dateStyles, 0))
		}
	case "exact span":
		if f, err := value.CompileTimeSpanFormat(style); err == nil {
			span, err := f.Parse(s, false)
			return showIf(span, err == nil)
		}
	}
	return "error"
}

func show(v any, err error) string { return showIf(v, err == nil) }

func showIf(v any, ok bool) string {
	if !ok {
		return "error"
	}
	if f, isFloat := v.(float64); isFloat {
		return floatBits(f)
	}
	return fmt.Sprint(v)
}

func floatBits(f float64) string { return strconv.FormatUint(math.Float64bits(f), 16) }

func double(bits string) float64 {
	u, _ := strconv.ParseUint(bits, 16, 64)
	return math.Float64frombits(u)
}

func integer(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func dec(s string) value.Decimal {
	d, _ := value.ReadDecimal(s)
	return d
}

func date(s string) value.DateTime {
	t, _ := value.ParseDateTime(s, value.Invariant, value.RoundtripKind, 0)
	return t
}

func culture(name string) value.Culture {
	c, _ := value.LookupCulture(name)
	return c
}
