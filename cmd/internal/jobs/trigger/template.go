package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/usql/usql/lang/value"
)

// placeholder matches {file}, and {time} or {utc} with a shift and a format. Other braces, such as a file set's, stay.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\{?)\{(?:file|(time|utc)([+-][^:{}]*)?(?::([^{}]+))?)\}(\}?)`)
})

// Expand fills in a parameter from a run's scheduled time, in its schedule's zone, and from its file.
func Expand(template string, scheduled time.Time, file string) (string, error) {
	var failure error
	expanded := placeholder().ReplaceAllStringFunc(template, func(text string) string {
		parts := placeholder().FindStringSubmatch(text)
		before, clock, shift, format, after := parts[1], parts[2], parts[3], parts[4], parts[5]
		if before != "" && after != "" { // doubled braces stand for themselves
			return text[1 : len(text)-1]
		}
		if clock == "" {
			if file == "" {
				failure = errors.New("{file} has no value, since no file started the run")
			}
			return before + strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D").Replace(file) + after // or a script would take it for a file set
		}
		filled, err := formatTime(scheduled, clock, shift, cmp.Or(format, "s"))
		if err != nil {
			failure = fmt.Errorf("%s is wrong: %w", text, err)
		}
		return before + filled + after
	})
	return expanded, failure
}

// UsesTime reports whether Expand puts a time in a parameter.
func UsesTime(template string) bool {
	return slices.ContainsFunc(placeholder().FindAllStringSubmatch(template, -1), func(parts []string) bool {
		before, clock, after := parts[1], parts[2], parts[5]
		return clock != "" && (before == "" || after == "")
	})
}

func formatTime(t time.Time, clock, shift, format string) (string, error) {
	t, err := shifted(t, shift)
	if err != nil {
		return "", err
	}
	if clock != "utc" {
		t = t.Add(offsetAt(t))
	}
	compiled, err := value.CompileDateFormat(format, value.Invariant)
	if err != nil {
		return "", err
	}
	return string(compiled.Append(nil, value.DateTimeFromTime(t.UTC()))), nil
}

// shifted moves by days and months on the calendar, and by hours and minutes in elapsed time.
func shifted(t time.Time, shift string) (time.Time, error) {
	if shift == "" {
		return t, nil
	}
	if n, err := strconv.Atoi(shift[:len(shift)-1]); err == nil && -10_000 < n && n < 10_000 {
		switch shift[len(shift)-1] {
		case 'm':
			return t.Add(time.Duration(n) * time.Minute), nil
		case 'h':
			return t.Add(time.Duration(n) * time.Hour), nil
		case 'd':
			return t.AddDate(0, 0, n), nil
		case 'M':
			moved := t.AddDate(0, n, 0)
			if moved.Day() != t.Day() { // the month is too short, and Go has gone on into the next
				moved = moved.AddDate(0, 0, -moved.Day())
			}
			return moved, nil
		}
	}
	return t, errors.New("a shift is a number below 10,000 and m, h, d or M, as in {time-1d}")
}
