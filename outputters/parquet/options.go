package parquet

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/parquetfile"
)

// setting is what columnOptions says of one column.
type setting struct {
	text             string // as written, or "" if the column has none
	codec            pq.CompressionCodec
	precision, scale int // -1 if not given
	unit             unit
}

// unit is what a timestamp counts, in ticks.
type unit int64

const (
	noUnit unit = 0
	nanos  unit = -1
	micros unit = 10
	millis unit = value.TicksPerMillisecond
	days   unit = value.TicksPerDay
)

var optionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,9})(?::(\d{1,9})?(?:\.(\d{1,9}))?|\.(\d{1,9})|:(micro|milli|days))?(?:~(\w+))?$`)
})

func parseColumnOptions(text string, columns int) ([]setting, error) {
	settings := make([]setting, columns)
	for i := range settings {
		settings[i] = setting{codec: pq.Snappy, precision: -1, scale: -1}
	}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.Join(strings.Fields(item), ""); item == "" {
			continue
		}
		index, s, err := parseSetting(item)
		switch {
		case err != nil:
			return nil, err
		case index >= columns:
			return nil, errOption(item, "there is no column %d", index).WithFix("number the columns from 0 to %d", columns-1)
		case settings[index].text != "":
			return nil, errOption(item, "column %d has two entries", index).WithFix("join them, as in 2:12.3~gzip")
		}
		settings[index] = s
	}
	return settings, nil
}

func parseSetting(item string) (index int, s setting, err error) {
	match := optionPattern().FindStringSubmatch(strings.ToLower(item))
	if match == nil {
		return 0, s, errOption(item, "it cannot be read").WithFix("write index[:precision][.scale][~codec] or index[:micro|milli|days][~codec]")
	}
	codec, known := map[string]pq.CompressionCodec{
		"": pq.Snappy, "uncompressed": pq.Uncompressed, "snappy": pq.Snappy, "gzip": pq.Gzip, "brotli": pq.Brotli, "zstd": pq.Zstd,
	}[match[6]]
	s = setting{
		text: item, codec: codec, precision: number(match[2]), scale: number(match[3] + match[4]),
		unit: map[string]unit{"micro": micros, "milli": millis, "days": days}[match[5]],
	}
	switch {
	case !known:
		err = errOption(item, "there is no codec %s", match[6]).WithFix("use uncompressed, snappy, gzip, brotli or zstd")
	case s.precision == 0 || s.precision > parquetfile.MaxPrecision:
		err = errOption(item, "the precision is %d", s.precision).WithFix("give 1 to %d digits", parquetfile.MaxPrecision)
	case s.scale > value.MaxDecimalScale || s.precision > 0 && s.scale > s.precision:
		err = errOption(item, "the scale is %d", s.scale).WithFix("give no more than the precision, and at most %d", value.MaxDecimalScale)
	}
	return number(match[1]), s, err
}

// number returns -1 for no digits.
func number(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return -1
}

func errOption(item, format string, args ...any) *diag.Diagnostic {
	return errorf("columnOptions has %s, but "+format, append([]any{diag.Quote(item)}, args...)...)
}
