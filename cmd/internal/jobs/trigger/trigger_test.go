package trigger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/runtime/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func at(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

func TestCronTimes(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, from, want string }{
		{"a skipped time runs an hour later", "30 2 * * *", "America/New_York", "2026-03-07T03:00:00-05:00",
			"2026-03-08T03:30:00-04:00 2026-03-09T02:30:00-04:00"},
		{"and does so from just after the jump", "30 2 * * *", "America/New_York", "2026-03-08T03:10:00-04:00",
			"2026-03-08T03:30:00-04:00 2026-03-09T02:30:00-04:00"},
		{"but not twice", "0 2,3 * * *", "Europe/Berlin", "2026-03-29T00:00:00+01:00",
			"2026-03-29T03:00:00+02:00 2026-03-30T02:00:00+02:00"},
		{"a repeated time runs once", "30 1 * * *", "America/New_York", "2026-10-31T12:00:00-04:00",
			"2026-11-01T01:30:00-04:00 2026-11-02T01:30:00-05:00"},
		{"also from within the repeat", "30 1 * * *", "America/New_York", "2026-11-01T01:10:00-05:00", "2026-11-02T01:30:00-05:00"},
		{"hourly goes through the repeat", "30 * * * *", "Europe/Berlin", "2026-10-25T02:00:00+02:00",
			"2026-10-25T02:30:00+02:00 2026-10-25T02:30:00+01:00 2026-10-25T03:30:00+01:00"},
		{"and over the gap", "30 * * * *", "Europe/Berlin", "2026-03-29T01:00:00+01:00",
			"2026-03-29T01:30:00+01:00 2026-03-29T03:30:00+02:00 2026-03-29T04:30:00+02:00"},
		{"a skipped midnight", "@daily", "America/Santiago", "2026-09-05T12:00:00-04:00",
			"2026-09-06T01:00:00-03:00 2026-09-07T00:00:00-03:00"},
		{"a jump of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03T12:00:00+10:30",
			"2026-10-04T02:45:00+11:00 2026-10-05T02:15:00+11:00"},
		{"day or weekday", "0 0 13 * FRI", "", "2026-01-08T00:00:00Z", "2026-01-09T00:00:00Z 2026-01-13T00:00:00Z 2026-01-16T00:00:00Z"},
		{"the last day", "0 0 L * *", "", "2026-01-31T00:00:00Z", "2026-02-28T00:00:00Z 2026-03-31T00:00:00Z"},
		{"leap days", "0 0 29 2 *", "Europe/Berlin", "2096-03-01T00:00:00Z", "2104-02-29T00:00:00+01:00"},
		{"the last day of a leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T13:00:00+01:00", "2040-12-31T12:00:00+01:00 2041-01-01T12:00:00+01:00"},
		{"seconds", "*/20 * * * * *", "", "2026-01-01T00:00:20.5Z", "2026-01-01T00:00:40Z 2026-01-01T00:01:00Z"},
	} {
		cron, next := must(ParseCron(c.cron, must(Zone(c.zone)))), at(c.from)
		for want := range strings.FieldsSeq(c.want) {
			if next = cron.Next(next); next.Format(time.RFC3339) != want {
				t.Errorf("%s: got %s, want %s", c.name, next.Format(time.RFC3339), want)
			}
		}
	}
}

func TestDailyTimesFireOnceEachDay(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Havana", "Africa/Casablanca"} {
		for _, expression := range []string{"0 0 * * *", "30 0 * * *", "0 1 * * *", "45 1 * * *", "0 2 * * *", "30 2 * * *", "0 3 * * *"} {
			zone := must(Zone(name))
			cron, next := must(ParseCron(expression, zone)), time.Date(2025, 12, 31, 12, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				if next = cron.Next(next); next.YearDay() != day {
					t.Fatalf("%s in %s: day %d is followed by %s", expression, name, day-1, next)
				}
			}
		}
	}
}

func TestSevenIsSundayToo(t *testing.T) {
	for _, weekday := range []string{"7", "6-7", "0", "SAT-SUN", "7#1"} {
		if got := must(ParseCron("0 0 * * "+weekday, time.UTC)).Next(at("2026-01-03T12:00:00Z")); !got.Equal(at("2026-01-04T00:00:00Z")) {
			t.Errorf("%s gives %s", weekday, got)
		}
	}
}

func TestWrongCron(t *testing.T) {
	for _, expression := range []string{"", "* * *", "61 * * * *", "0 0 30 2 *", "TZ=UTC", "CRON_TZ=UTC * * * * *", "@every 1h", "@sometimes", ", * * * * *", "0 , * * *", "0,30, 9 * * *"} {
		if _, err := ParseCron(expression, time.UTC); err == nil {
			t.Errorf("%q was accepted", expression)
		}
	}
	for _, name := range []string{"Local", "Mars/Olympus", "../zone"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("the zone %q was accepted", name)
		}
	}
}

func TestExpand(t *testing.T) {
	scheduled := at("2026-03-31T00:30:00+02:00").In(must(Zone("Europe/Berlin")))
	for template, want := range map[string]string{
		"{time}":                       "2026-03-31T00:30:00",
		"{utc}":                        "2026-03-30T22:30:00",
		"/In/{time-1d:yyyy/MM/dd}/{*}": "/In/2026/03/30/{*}",
		"{time-2d} {time-48h}":         "2026-03-29T00:30:00 2026-03-28T23:30:00", // the clocks changed in between
		"{time-1M:yyyy-MM-dd}":         "2026-02-28",
		"{time+90m:HH:mm}":             "02:00",
		"{{time:HH}} {date:yyyy}":      "{time:HH} {date:yyyy}",
		"{file}":                       "/In/100%2541%7B*%7D.csv",
	} {
		if got, err := Expand(template, scheduled, "/In/100%41{*}.csv"); got != want || err != nil {
			t.Errorf("%s gives %q, %v; want %q", template, got, err, want)
		}
	}
	for _, template := range []string{"{file}", "{time-1y}", "{time-}", "{time:q}"} {
		if got, err := Expand(template, scheduled, ""); err == nil {
			t.Errorf("%s gives %q", template, got)
		}
	}
}

func TestMatch(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"In/a.csv", "In/.a.csv", "In/b.txt", "In/x/c.csv", "In/d.csv/e", "top.csv"} {
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, nil, 0o666))
	}
	root := must(storage.Open(t.Context(), folder))
	defer root.Close()
	for pattern, want := range map[string]string{
		"/In/*.csv": "/In/a.csv", "In/*/?.csv": "/In/x/c.csv", "/*": "/top.csv", "/In/b.txt": "/In/b.txt", "/Absent/*": "",
	} {
		var got []string
		for _, file := range must(Match(t.Context(), root, pattern)) {
			got = append(got, file.Path)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
	for _, pattern := range []string{"/In/[", "/In/{*}.csv", "/In/**/a", "../*", "/.usql/*"} {
		if _, err := Match(t.Context(), root, pattern); err == nil {
			t.Errorf("%s was accepted", pattern)
		}
	}
}
