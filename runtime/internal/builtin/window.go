package builtin

import "github.com/usql/usql/lang/value"

// WindowClass is the type whose members Tumble and Hop put times into windows.
const WindowClass = "Microsoft.Analytics.Types.Window"

// maxHops limits the windows that one time is in.
const maxHops = 100_000

func windowEntries() []Entry {
	const ten, five = "TimeSpan.FromMinutes(10)", "TimeSpan.FromMinutes(5)"
	return []Entry{
		partial("static DateTime Window.Tumble(DateTime time, TimeSpan size)", try2(tumble),
			"Window.Tumble("+someTime+", "+ten+")", "new DateTime(2021, 3, 4, 17, 0, 0)"),
		partial("static DateTime? Window.Tumble(DateTime? time, TimeSpan size)", try2(tumbleOrNull),
			"Window.Tumble((DateTime?)null, "+ten+") == null", "true"),
		partial("static SqlArray<DateTime> Window.Hop(DateTime? time, TimeSpan size, TimeSpan step)", kernel(hop),
			"Window.Hop("+someTime+", "+ten+", "+five+")[1]", "new DateTime(2021, 3, 4, 17, 5, 0)"),
	}
}

func notPositive(what string, span value.TimeSpan) error {
	return throw("ArgumentOutOfRangeException", "give a time such as TimeSpan.FromMinutes(10)", "a window's %s must be more than zero, not %s", what, span)
}

// tumble counts windows from the year 1, so those of a day start at midnight, and those of a week on Monday.
func tumble(t value.DateTime, size value.TimeSpan) (value.DateTime, error) {
	if size <= 0 {
		return 0, notPositive("size", size)
	}
	return t - value.DateTime(t.Ticks()%int64(size)), nil
}

func tumbleOrNull(t nullable[value.DateTime], size value.TimeSpan) (_ nullable[value.DateTime], err error) {
	t.Value, err = tumble(t.Value, size)
	return t, err
}

func hop(c *call) error {
	times, sizes, steps := read[nullable[value.DateTime]](c, 0), read[value.TimeSpan](c, 1), read[value.TimeSpan](c, 2)
	starts := state[[]value.DateTime](c)
	*starts = (*starts)[:0]
	return eachResult(c, func(row int32) (list[value.DateTime], error) {
		if err := checkHop(sizes[row], steps[row]); err != nil || times[row].Null {
			return nil, err
		}
		first := len(*starts)
		*starts = appendHops(*starts, times[row].Value, int64(sizes[row]), int64(steps[row]))
		return (*starts)[first:], CheckCount(row, len(*starts))
	})
}

func checkHop(size, step value.TimeSpan) error {
	switch {
	case size <= 0:
		return notPositive("size", size)
	case step <= 0:
		return notPositive("step", step)
	case size/step > maxHops:
		return throw("ArgumentOutOfRangeException", "take a longer step",
			"with the size %s and the step %s, a time is in more than %d windows", size, step, maxHops)
	}
	return nil
}

// appendHops appends, in order, each multiple of step whose window holds t.
func appendHops(starts []value.DateTime, t value.DateTime, size, step int64) []value.DateTime {
	into := t.Ticks() % step // how far t is into the last window
	if into >= size {
		return starts
	}
	for n := min((size-into-1)/step, t.Ticks()/step); n >= 0; n-- {
		starts = append(starts, t-value.DateTime(into+n*step))
	}
	return starts
}
