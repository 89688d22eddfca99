package parquetfile

import (
	"encoding/binary"
	"time"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// NanosPerTick is how much finer than a DateTime a timestamp can be.
const NanosPerTick = 100

func timeConverter(leaf *Field, truncated func()) Converter {
	switch logical := leaf.Logical().(type) {
	case *pq.DateType:
		if leaf.Type.V == pq.Int32 {
			return sinceEpoch[int32](value.TicksPerDay, value.Unspecified)
		}
	case *pq.TimestampType:
		if leaf.Type.V != pq.Int64 || logical.Unit.Value == nil {
			return nil
		}
		kind := value.Unspecified
		if logical.IsAdjustedToUTC {
			kind = value.UTC
		}
		if unit := logical.Unit.Value.Duration(); unit > time.Nanosecond {
			return sinceEpoch[int64](int64(unit/NanosPerTick), kind)
		}
		return nanoseconds(kind, truncated)
	}
	if leaf.Type.V == pq.Int96 {
		return julianTimes(truncated)
	}
	return nil
}

func errDateRange(i int) error {
	return misfit(i, "declare the column long to read its number, or correct the file", "%v", value.ErrDateRange)
}

// sinceEpoch converts counts of a unit of so many ticks.
func sinceEpoch[S int32 | int64](unit int64, kind value.DateTimeKind) Converter {
	earliest, latest := -value.UnixEpochTicks/unit, (value.MaxTicks-value.UnixEpochTicks)/unit
	epoch := value.DateTime(value.UnixEpochTicks).WithKind(kind)
	return func(dst *vector.Vector, src Values) error {
		to := vector.Values[value.DateTime](dst)
		for i, n := range numbers[S](src) {
			if int64(n) < earliest || int64(n) > latest {
				return errDateRange(i)
			}
			to[i] = epoch + value.DateTime(int64(n)*unit)
		}
		return nil
	}
}

// ticksOf rounds down, so that a time stays in its second.
func ticksOf(nanos int64) (ticks int64, exact bool) {
	rest := nanos % NanosPerTick
	return nanos/NanosPerTick + rest>>63, rest == 0
}

func nanoseconds(kind value.DateTimeKind, truncated func()) Converter {
	epoch := value.DateTime(value.UnixEpochTicks).WithKind(kind)
	return func(dst *vector.Vector, src Values) error {
		to := vector.Values[value.DateTime](dst)
		for i, n := range numbers[int64](src) {
			ticks, exact := ticksOf(n)
			if to[i] = epoch + value.DateTime(ticks); !exact {
				truncated()
			}
		}
		return nil
	}
}

// julianTimes converts INT96: the nanoseconds of a day, and then its Julian number.
func julianTimes(truncated func()) Converter {
	const firstDay, days = 1_721_426, value.MaxTicks / value.TicksPerDay
	return func(dst *vector.Vector, src Values) error {
		to := vector.Values[value.DateTime](dst)
		for i := range to {
			ticks, exact := ticksOf(int64(binary.LittleEndian.Uint64(src.At(i))))
			day := int64(binary.LittleEndian.Uint32(src.At(i)[8:])) - firstDay
			if ticks += day * value.TicksPerDay; day < 0 || day > days+1 || ticks < 0 || ticks > value.MaxTicks {
				return misfit(i, "correct the file", "%v", value.ErrDateRange)
			}
			if to[i] = value.DateTime(ticks); !exact {
				truncated()
			}
		}
		return nil
	}
}
