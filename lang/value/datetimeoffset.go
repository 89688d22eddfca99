package value

import "fmt"

const maxOffsetMinutes = 14 * 60

// NewDateTimeOffset returns the instant at which a clock that is offset from
// UTC shows the given time. The clock's kind is ignored.
func NewDateTimeOffset(clock DateTime, offset TimeSpan) (DateTimeOffset, error) {
	minutes := int64(offset / TicksPerMinute)
	if offset%TicksPerMinute != 0 || magnitude(minutes) > maxOffsetMinutes {
		return DateTimeOffset{}, fmt.Errorf("the offset %v is not whole minutes within 14 hours of UTC", offset)
	}
	utc, err := clock.AddTicks(-int64(offset))
	return DateTimeOffset{utc.Ticks(), minutes}, err
}

// Offset returns how far o's clock is ahead of UTC.
func (o DateTimeOffset) Offset() TimeSpan { return TimeSpan(o.Minutes * TicksPerMinute) }

// Clock returns the time that o shows, of unspecified kind.
func (o DateTimeOffset) Clock() DateTime { return DateTime(o.UTC + int64(o.Offset())) }

// ToOffset returns the same instant on another clock.
func (o DateTimeOffset) ToOffset(offset TimeSpan) (DateTimeOffset, error) {
	clock, err := DateTime(o.UTC).AddTicks(int64(offset))
	if err != nil {
		return DateTimeOffset{}, err
	}
	return NewDateTimeOffset(clock, offset)
}

// String returns o in the O format.
func (o DateTimeOffset) String() string {
	return string(appendOffset(o.Clock().AppendRoundTrip(nil), int(o.Minutes), 3))
}
