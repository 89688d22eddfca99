package chart

import (
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// scale maps values to pixels.
type scale struct {
	low, high float64
	from, to  int
}

func (s scale) at(v float64) int {
	return s.from + int(math.Round((v-s.low)/(s.high-s.low)*float64(s.to-s.from)))
}

type tick struct {
	value float64
	label string
}

// extent is the least and the greatest of some values. It is empty if low > high.
type extent struct{ low, high float64 }

func extentOf(series [][]point, of func(point) float64) extent {
	e := extent{math.Inf(1), math.Inf(-1)}
	for _, points := range series {
		for _, p := range points {
			if !math.IsNaN(p.y) {
				e = extent{min(e.low, of(p)), max(e.high, of(p))}
			}
		}
	}
	return e
}

// widened has a length that ticks can divide: one value gets a margin around it.
func (e extent) widened(margin float64) extent {
	size := max(math.Abs(e.low), math.Abs(e.high))
	if e.high-e.low > max(size*1e-13, 1e-290) {
		return e
	}
	margin = max(margin, size*1e-12)
	return extent{e.low - margin, e.high + margin}
}

// roundStep is the least of 1, 2 or 5 times a power of ten that is not below least.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// numberTicks cover an extent with about count round steps.
func numberTicks(e extent, count int, whole bool) (ticks []tick) {
	step := roundStep((e.high - e.low) / float64(max(count, 2)))
	if whole {
		step = max(step, 1)
	}
	size := max(math.Abs(e.low), math.Abs(e.high))
	for i := math.Floor(e.low / step); i <= math.Ceil(e.high/step); i++ {
		ticks = append(ticks, tick{i * step, numberLabel(i*step, step, size)})
	}
	return ticks
}

// numberLabel has the digits that tell v from its neighbours, in the unit of the axis.
func numberLabel(v, step, size float64) string {
	place := int(math.Floor(math.Log10(step) + 1e-9))
	switch {
	case v == 0:
		return "0"
	case size >= 1e15 || size < 1e-5:
		return strconv.FormatFloat(v, 'g', int(math.Floor(math.Log10(size)))-place+2, 64)
	case size >= 1e12 && place >= 11:
		return strconv.FormatFloat(v/1e12, 'f', max(0, 12-place), 64) + "T"
	case size >= 1e9 && size < 1e12 && place >= 8:
		return strconv.FormatFloat(v/1e9, 'f', max(0, 9-place), 64) + "B"
	case size >= 1e6 && size < 1e9 && place >= 5:
		return strconv.FormatFloat(v/1e6, 'f', max(0, 6-place), 64) + "M"
	case size >= 1e4 && place >= 0: // a year has no comma
		return humanize.Comma(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'f', max(0, -place), 64)
}

const day = 24 * 60 * 60

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

func timeOf(seconds float64) time.Time {
	return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC()
}

// clockStep is the least round time that is not below least. Beyond a day, it is whole days.
func clockStep(least float64) float64 {
	if least <= 10 {
		return max(roundStep(least), 0.001)
	}
	for _, step := range []float64{15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, day, 2 * day, 3 * day, 7 * day, 14 * day} {
		if step >= least {
			return step
		}
	}
	return math.Ceil(least/day) * day
}

// dateTicks are about count round times within an extent. What their labels leave out is in context.
func dateTicks(e extent, count int) (ticks []tick, context string) {
	least := (e.high - e.low) / float64(max(count, 2))
	if least > 14*day {
		return monthTicks(e, least/(30*day)), ""
	}
	step, layout := clockStep(least), "15:04"
	switch {
	case step >= day:
		layout = "Jan 2"
	case step < 1:
		layout = "15:04:05.000"
	case step < 60:
		layout = "15:04:05"
	}
	first, last := timeOf(e.low), timeOf(e.high)
	switch {
	case step >= day && first.Year() != last.Year():
		layout = time.DateOnly
	case step >= day:
		context = first.Format("2006")
	case first.Year() != last.Year():
		layout = time.DateOnly + " " + layout
	case first.YearDay() == last.YearDay():
		context = first.Format(time.DateOnly)
	default:
		layout, context = "Jan 2 "+layout, first.Format("2006")
	}
	for i := math.Ceil(e.low / step); i*step <= e.high; i++ {
		ticks = append(ticks, tick{i * step, timeOf(i * step).Format(layout)})
	}
	return ticks, context
}

func monthTicks(e extent, least float64) (ticks []tick) {
	step, layout := 12*int(max(1, roundStep(least/12))), "2006"
	for _, months := range []int{6, 3, 2, 1} {
		if float64(months) >= least {
			step, layout = months, "Jan 2006"
		}
	}
	for month := timeOf(e.low).Year() * 12 / step * step; ; month += step {
		t := time.Date(0, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC)
		if at := seconds(t); at > e.high {
			return ticks
		} else if at >= e.low {
			ticks = append(ticks, tick{at, t.Format(layout)})
		}
	}
}
