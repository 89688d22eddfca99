package value_test

import (
	"math"
	"strings"
	"testing"

	"github.com/usql/usql/lang/value"
)

func FuzzParsersAndFormats(f *testing.F) {
	for _, seed := range [][2]string{
		{"3/4/2021 5:06:07 PM", "M/d/yyyy h:mm:ss tt"},
		{"Thu, 04 Mar 2021 05:06:07 GMT", "ddd, dd MMM yyyy HH':'mm:ss \\G\\M\\T"},
		{"2021-03-04T05:06:07.1234567+02:00", "yyyy-MM-ddTHH:mm:ss.FFFFFFFK"},
		{"March 4, 2021 A.D. -8", "MMMM d, yy gg z"},
		{"-1,234.5e3", "#,##0.0e+0;(0);'none'"},
		{"($12.50)", "C3"},
		{"0\x00 ", "0"},
		{"79228162514264337593543950335", "0,,.00%‰"},
		{"7FFFFFFF", "X9"},
		{"-10675199.02:48:05.4775808", `d\.hh\:mm\:ss\.fffffff`},
		{"1:2:3:4.5", "G"},
		{"{0x0f8fad5b,0xd9cb,0x469f,{0xa1,0x65,0x70,0x86,0x77,0x28,0x95,0x0e}}", "X"},
		{"(0f8fad5b-d9cb-469f-a165-70867728950e)", "{0,-12:N2} {{{1}}}"},
	} {
		f.Add(seed[0], seed[1], uint64(0x40934A456D5CFAAD), uint16(0x1FF))
	}
	f.Fuzz(func(t *testing.T, text, pattern string, bits uint64, styles uint16) {
		culture := []value.Culture{value.EnUS, value.Invariant}[styles>>15]
		fuzzNumbers(t, text, bits, value.NumberStyles(styles&0x3FF), culture)
		fuzzNumberFormats(t, dec(text), pattern, bits, culture)
		fuzzDates(t, text, pattern, bits, value.DateTimeStyles(styles&0xFF), culture)
		fuzzTimeSpans(t, text, pattern, value.TimeSpan(bits))
		if g, ok := value.ParseGuid(text); ok {
			if format, err := value.CompileGuidFormat(pattern); err == nil {
				if back, ok := value.ParseGuidExact(string(format.Append(nil, g)), format); !ok || back != g {
					t.Errorf("%v comes back as %v", g, back)
				}
			}
		}
		_, _ = value.ParseComposite(pattern)
	})
}

// fuzzNumbers requires the quick readers of fields to agree with the general parsers, and numbers to read back.
func fuzzNumbers(t *testing.T, text string, bits uint64, styles value.NumberStyles, culture value.Culture) {
	if styles.Check(true) == nil {
		_, _ = value.ParseInt(text, 8<<(bits%4), styles, culture)
		_, _ = value.ParseUint(text, 8<<(bits%4), styles, culture)
	}
	if styles.Check(false) == nil {
		_, _ = value.ParseFloat32(text, styles, culture)
		if d, err := value.ParseDecimal(text, styles, culture); err == nil && dec(d.String()) != d {
			t.Errorf("%v does not read back", d)
		}
	}
	const anyStyle = 0x1FF
	bare := strings.Trim(text, " ") // a field may have spaces even after the NULs that .NET allows at the end
	if quick, ok := value.ReadInt(text); ok {
		if general, err := value.ParseInt(bare, 64, anyStyle, culture); err != nil || general != quick {
			t.Errorf("the long is %v or %v, %v", quick, general, err)
		}
	}
	if quick, ok := value.ReadDecimal(text); ok {
		if general, err := value.ParseDecimal(bare, anyStyle, culture); err != nil || general.Cmp(quick) != 0 {
			t.Errorf("the decimal is %v or %v, %v", quick, general, err)
		}
	}
	if quick, ok := value.ReadFloat64(text); ok && !math.IsNaN(quick) {
		if general, err := value.ParseFloat64(bare, anyStyle, culture); err == nil && general != quick {
			t.Errorf("the double is %v or %v", quick, general)
		}
	}
	if x := math.Float64frombits(bits); !math.IsNaN(x) {
		if back, ok := value.ReadFloat64(string(value.AppendFloat64(nil, x))); !ok || back != x {
			t.Errorf("%v comes back as %v", x, back)
		}
	}
}

func fuzzNumberFormats(t *testing.T, d value.Decimal, pattern string, bits uint64, culture value.Culture) {
	var text []byte
	if f, err := value.CompileNumberFormat(pattern, culture, value.Integers); err == nil {
		text = f.AppendUint(f.AppendInt(text, int64(bits), 64), bits)
	}
	if f, err := value.CompileNumberFormat(pattern, culture, value.Decimals); err == nil {
		text = f.AppendDecimal(text, d)
	}
	if f, err := value.CompileNumberFormat(pattern, culture, value.Floats); err == nil {
		text = f.AppendFloat32(f.AppendFloat64(text, math.Float64frombits(bits)), math.Float32frombits(uint32(bits)))
	}
	if len(text) > 2000+50*len(pattern) {
		t.Errorf("the format makes %d bytes", len(text))
	}
}

func fuzzDates(t *testing.T, text, pattern string, bits uint64, styles value.DateTimeStyles, culture value.Culture) {
	if styles.Check() != nil {
		styles = 0
	}
	now := date("9999-12-31T23:59:59.9999999")
	now = value.DateTime(bits % uint64(now.Ticks()+1))
	valid := func(when value.DateTime, ok bool) {
		if ok && date(string(when.AppendRoundTrip(nil))) != when {
			t.Errorf("%v does not read back", when)
		}
	}
	validOffset := func(o value.DateTimeOffset, ok bool) {
		if _, err := value.NewDateTimeOffset(o.Clock(), o.Offset()); ok && err != nil {
			t.Errorf("%v: %v", o, err)
		}
	}
	valid(value.ReadDateTime(text, now))
	valid(value.ParseDateTime(text, culture, styles, now))
	offset, ok := value.ParseDateTimeOffset(text, culture, styles, now)
	validOffset(offset, ok)
	if f, err := value.CompileDateFormat(pattern, culture); err == nil {
		valid(f.Parse(text, styles, now))
		valid(f.Parse(string(f.Append(nil, now)), styles, now))
	}
	if f, err := value.CompileOffsetFormat(pattern, culture); err == nil && ok {
		validOffset(f.ParseOffset(text, styles, now))
		validOffset(f.ParseOffset(string(f.AppendOffset(nil, offset)), styles, now))
	}
}

func fuzzTimeSpans(t *testing.T, text, pattern string, span value.TimeSpan) {
	parsed, _ := value.ParseTimeSpan(text)
	for _, span := range []value.TimeSpan{span, parsed} {
		if back, err := value.ParseTimeSpan(span.String()); err != nil || back != span {
			t.Errorf("%v comes back as %v, %v", span, back, err)
		}
	}
	if f, err := value.CompileTimeSpanFormat(pattern); err == nil {
		_, _ = f.Parse(text, span < 0)
		_, _ = f.Parse(string(f.Append(nil, span)), span < 0)
	}
}
