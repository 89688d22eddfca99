// Package trigger works out when a schedule runs, and with what parameters:
// the times of a cron expression, the files that match a pattern, and templates.
// Its errors blame what a user wrote.
package trigger

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have no zones

	"github.com/netresearch/go-cron"

	"github.com/usql/usql/lang/diag"
)

// Zone finds a time zone by its IANA name. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // servers may differ in that
		return nil, fmt.Errorf("there is no time zone %s; use a name such as UTC or Europe/Berlin", diag.Quote(name))
	}
	return zone, nil
}

// Cron is the times of a cron expression in a zone.
//
// When clocks change, one that names its hours keeps to the clock: a time that
// is skipped fires as much later as the clock jumped, and one that is repeated
// fires the first time. One that fires in every hour keeps to elapsed time.
type Cron struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

// ParseCron reads five fields, six with seconds first, or a name such as @daily.
func ParseCron(expression string, zone *time.Location) (*Cron, error) {
	const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
		cron.DowOrDom | cron.DomL | cron.DomW | cron.DowNth | cron.DowLast
	refuse := func(why any) error {
		return fmt.Errorf("the cron expression %s is wrong: %v", diag.Quote(expression), why)
	}
	if strings.Contains(expression, "TZ=") {
		return nil, refuse("give the time zone apart from it")
	}
	for field := range strings.FieldsSeq(expression) {
		if slices.Contains(strings.Split(field, ","), "") { // the library would search for ever for a field of only commas
			return nil, refuse("a comma needs a value on each side, with no space")
		}
	}
	parsed, err := cron.MustNewParser(fields).WithMaxSearchYears(9).Parse(strings.TrimSpace(expression)) // leap days can be 8 years apart
	if err != nil {
		return nil, refuse(err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, refuse("name the times, as in */5 * * * * for every five minutes")
	}
	c := &Cron{spec, zone}
	if spec.Location = time.UTC; c.Next(time.Now()).IsZero() {
		return nil, refuse("no date fits it")
	}
	return c, nil
}

// Next returns the first time after t, or the zero time if there is none.
//
// The library only ever sees readings of a clock, as times in UTC. This goes
// through the spans in which the zone's offset is fixed.
func (c *Cron) Next(t time.Time) time.Time {
	const allHours = 1<<24 - 1
	byClock := c.spec.Hour&allHours != allHours
	for at := t.In(c.zone); ; {
		start, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) { // past a zone's table, Go ends a leap year's last span a day early
			end = at.Add(24 * time.Hour)
		}
		offset, jump := offsetAt(at), time.Duration(0)
		if byClock && !start.IsZero() {
			jump = offset - offsetAt(start.Add(-time.Second))
		}
		// After a jump back, the first readings have been seen already.
		next := c.first(t, start.Add(max(0, -jump)), offset)
		if jump > 0 { // the readings that were jumped over fire as if the clock had not moved
			if skipped := c.first(t, start, offset-jump); skipped.Before(start.Add(jump)) && skipped.Before(next) {
				next = skipped
			}
		}
		if next.IsZero() || end.IsZero() || next.Before(end) {
			return next
		}
		at = end
	}
}

// first returns the first time after t, and not before from, at which a clock with a fixed offset matches.
func (c *Cron) first(t, from time.Time, offset time.Duration) time.Time {
	if from.After(t) {
		t = from.Add(-time.Second)
	}
	reading := c.spec.Next(t.UTC().Add(offset))
	if reading.IsZero() {
		return reading
	}
	return reading.Add(-offset).In(c.zone)
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
