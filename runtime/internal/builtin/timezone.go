package builtin

import (
	_ "embed"
	"path"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines that have no zone files

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
)

// timeZone is a TimeZoneInfo. Its rules are those of the IANA database, which
// for early years knows more than Windows does.
type timeZone struct {
	id       string
	location *time.Location
	kind     value.DateTimeKind // of a time converted to it
}

var (
	utcZone   = &timeZone{"UTC", time.UTC, value.UTC}
	localZone = &timeZone{"UTC", time.UTC, value.Local}

	loadedZones sync.Map // from an id to its *timeZone
)

func timeZoneEntries() []Entry {
	type (
		date   = value.DateTime
		offset = value.DateTimeOffset
	)
	return expand([]Entry{
		total("static $T $T.Utc", constant(utcZone), "$T.Utc.Id", `"UTC"`),
		total("static $T $T.Local", constant(localZone), "$T.Local.GetUtcOffset($x)", "TimeSpan.Zero"),
		partial("static $T $T.FindSystemTimeZoneById(string id)", try1(findZone), `$T.FindSystemTimeZoneById("Asia/Tokyo").GetUtcOffset($x).Hours`, "9"),
		total("string $T.Id", map1(func(z *timeZone) string { return z.id }), "$z.Id", "$i"),
		total("TimeSpan $T.BaseUtcOffset", kernel(baseOffsets), "$z.BaseUtcOffset.Hours", "-8"),
		total("TimeSpan $T.GetUtcOffset(DateTime dateTime)", map2(func(z *timeZone, t date) value.TimeSpan { return z.offsetAt(z.instant(t)) }), "$z.GetUtcOffset($x.AddMonths(4)).Hours", "-7"),
		total("TimeSpan $T.GetUtcOffset(DateTimeOffset dateTimeOffset)", map2(func(z *timeZone, o offset) value.TimeSpan { return z.offsetAt(instantOf(o)) }), "$z.GetUtcOffset($o).Hours", "-8"),
		total("bool $T.IsDaylightSavingTime(DateTime dateTime)", map2(func(z *timeZone, t date) bool { return z.at(z.instant(t)).IsDST() }), "$z.IsDaylightSavingTime($x.AddMonths(4))", "true"),
		total("bool $T.IsDaylightSavingTime(DateTimeOffset dateTimeOffset)", map2(func(z *timeZone, o offset) bool { return z.at(instantOf(o)).IsDST() }), "$z.IsDaylightSavingTime($o)", "false"),
		total("bool $T.IsInvalidTime(DateTime dateTime)", map2(func(z *timeZone, t date) bool { return z.occurrences(t) == 0 }), "$z.IsInvalidTime(new DateTime(2021, 3, 14, 2, 30, 0))", "true"),
		total("bool $T.IsAmbiguousTime(DateTime dateTime)", map2(func(z *timeZone, t date) bool { return z.occurrences(t) == 2 }), "$z.IsAmbiguousTime(new DateTime(2021, 11, 7, 1, 30, 0))", "true"),
		total("bool $T.IsAmbiguousTime(DateTimeOffset dateTimeOffset)", map2(func(z *timeZone, o offset) bool { return z.occurrences(instantOf(o).WithKind(value.UTC)) == 2 }), "$z.IsAmbiguousTime($o)", "false"),
		partial("static DateTime $T.ConvertTimeFromUtc(DateTime dateTime, $T destinationTimeZone)", try2(func(t date, to *timeZone) (date, error) { return convertTime(t, utcZone, to) }),
			"$T.ConvertTimeFromUtc($x, $z).Hour", "16"),
		total("static DateTime $T.ConvertTimeToUtc(DateTime dateTime)", map1(asUTC), "$T.ConvertTimeToUtc($x).Kind", "DateTimeKind.Utc"),
		partial("static DateTime $T.ConvertTimeToUtc(DateTime dateTime, $T sourceTimeZone)", try2(func(t date, from *timeZone) (date, error) { return convertTime(t, from, utcZone) }),
			"$T.ConvertTimeToUtc($x, $z).Hour", "8"),
		partial("static DateTime $T.ConvertTime(DateTime dateTime, $T destinationTimeZone)", map2(func(t date, to *timeZone) date { return to.clock(t) }), "$T.ConvertTime($x, $z).Hour", "16"),
		partial("static DateTime $T.ConvertTime(DateTime dateTime, $T sourceTimeZone, $T destinationTimeZone)", try3(convertTime), "$T.ConvertTime($x, $z, $T.Utc).Hour", "8"),
		partial("static DateTimeOffset $T.ConvertTime(DateTimeOffset dateTimeOffset, $T destinationTimeZone)", try2(convertOffset), "$T.ConvertTime($o, $z).Hour", "16"),
		partial("static DateTime $T.ConvertTimeBySystemTimeZoneId(DateTime dateTime, string destinationTimeZoneId)", kernel(func(c *call) error {
			t, to := read[date](c, 0), zonesNamed(c, 1)
			return eachResult(c, func(row int32) (date, error) { return to[row][0].clock(t[row]), nil })
		}), "$T.ConvertTimeBySystemTimeZoneId($x, $i).Hour", "16"),
		partial("static DateTime $T.ConvertTimeBySystemTimeZoneId(DateTime dateTime, string sourceTimeZoneId, string destinationTimeZoneId)", kernel(func(c *call) error {
			t, zones := read[date](c, 0), zonesNamed(c, 1, 2)
			return eachResult(c, func(row int32) (date, error) { return convertTime(t[row], zones[row][0], zones[row][1]) })
		}), `$T.ConvertTimeBySystemTimeZoneId($x, $i, "UTC").Hour`, "8"),
		partial("static DateTimeOffset $T.ConvertTimeBySystemTimeZoneId(DateTimeOffset dateTimeOffset, string destinationTimeZoneId)", kernel(func(c *call) error {
			o, to := read[offset](c, 0), zonesNamed(c, 1)
			return eachResult(c, func(row int32) (offset, error) { return convertOffset(o[row], to[row][0]) })
		}), "$T.ConvertTimeBySystemTimeZoneId($o, $i).Hour", "16"),
	}, "$z", "$T.FindSystemTimeZoneById($i)", "$i", `"Pacific Standard Time"`, "$T", "TimeZoneInfo", "$x", someDate, "$o", someDateOffset)
}

// findZone takes a Windows id or an IANA name.
func findZone(id string) (*timeZone, error) {
	if known, ok := loadedZones.Load(id); ok {
		return known.(*timeZone), nil
	}
	name, found := windowsZone(id)
	if !found {
		name = id
	}
	location, err := time.LoadLocation(name)
	// Go also takes names for the machine's own zone, and other spellings of a path.
	if err != nil || name == "" || name[0] < 'A' || name[0] > 'Z' || name == "Local" || name != path.Clean(name) {
		return nil, throw("TimeZoneNotFoundException", `use a Windows id such as "Pacific Standard Time", or an IANA name such as "Europe/Paris"`,
			"there is no time zone %s", diag.Quote(id))
	}
	z := utcZone
	if name != "UTC" {
		z = &timeZone{id: strings.Clone(id), location: location}
	}
	loadedZones.Store(strings.Clone(id), z)
	return z, nil
}

// zonesNamed finds the zones whose ids are the arguments at one or two positions.
func zonesNamed(c *call, positions ...int) [][2]*timeZone {
	return prepared(c, func(ids []any) (zones [2]*timeZone, err error) {
		for i := 0; i < len(ids) && err == nil; i++ {
			id, ok := ids[i].(string)
			if !ok {
				return zones, nullArgument("time zone id")
			}
			zones[i], err = findZone(id)
		}
		return zones, err
	}, positions...)
}

func (z *timeZone) at(utc value.DateTime) time.Time { return utc.Time().In(z.location) }

// offsetAt drops the seconds that some early offsets have.
func (z *timeZone) offsetAt(utc value.DateTime) value.TimeSpan {
	_, seconds := z.at(utc).Zone()
	return value.TimeSpan(seconds/60) * value.TicksPerMinute
}

// shifted stops at the ends of the calendar, as .NET's conversions do.
func shifted(t value.DateTime, by value.TimeSpan) value.DateTime {
	return value.DateTime(max(0, min(t.Ticks()+int64(by), value.MaxTicks)))
}

func (z *timeZone) clock(utc value.DateTime) value.DateTime {
	return shifted(utc, z.offsetAt(utc)).WithKind(z.kind)
}

// resolve returns how often the zone's clocks show a time, and the offset to
// read it by: standard time's, if they skip or repeat it.
func (z *timeZone) resolve(clock value.DateTime) (offset value.TimeSpan, count int) {
	before, after := z.offsetAt(shifted(clock, -value.TicksPerDay)), z.offsetAt(shifted(clock, value.TicksPerDay))
	if before == after {
		return before, 1
	}
	offset = min(before, after)
	for _, candidate := range [...]value.TimeSpan{max(before, after), offset} {
		if z.offsetAt(shifted(clock, -candidate)) == candidate {
			offset = candidate
			count++
		}
	}
	return offset, count
}

// instant reads a time of unspecified kind on the zone's clocks.
func (z *timeZone) instant(t value.DateTime) value.DateTime {
	if t.Kind() != value.Unspecified {
		return t
	}
	offset, _ := z.resolve(t)
	return shifted(t, -offset)
}

func (z *timeZone) occurrences(t value.DateTime) int {
	if t.Kind() != value.Unspecified {
		t = z.clock(t)
	}
	_, count := z.resolve(t)
	return count
}

func convertTime(t value.DateTime, from, to *timeZone) (value.DateTime, error) {
	if t.Kind() != value.Unspecified && t.Kind() != from.kind {
		return 0, throw("ArgumentException", "pass DateTime.SpecifyKind(value, DateTimeKind.Unspecified)",
			"the kind of %v does not fit the source time zone %s", t, from.id)
	}
	if from.location == time.UTC {
		return to.clock(t), nil
	}
	offset, count := from.resolve(t)
	if count == 0 {
		return 0, throw("ArgumentException", "test it with IsInvalidTime first", "the clocks of %s skip %v", from.id, t)
	}
	return to.clock(shifted(t, -offset)), nil
}

func convertOffset(o value.DateTimeOffset, to *timeZone) (value.DateTimeOffset, error) {
	return toOffset(o, to.offsetAt(instantOf(o)))
}

// baseOffsets gives the offset of standard time in the year of the run.
func baseOffsets(c *call) error {
	zones := read[*timeZone](c, 0)
	winter, err := value.NewDateTime(c.Run.Now.Year(), 1, 1, 0, 0, 0)
	return eachResult(c, func(row int32) (value.TimeSpan, error) {
		return min(zones[row].offsetAt(winter), zones[row].offsetAt(winter+182*value.TicksPerDay)), err
	})
}

//go:embed timezone_windows.txt
var windowsZones string

// windowsZone returns the IANA name for a Windows id, in any case.
func windowsZone(id string) (string, bool) {
	for line := range strings.Lines(windowsZones) {
		if windows, name, ok := strings.Cut(line, "="); ok && strings.EqualFold(windows, id) {
			return strings.TrimSpace(name), true
		}
	}
	return "", false
}
