package stream

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// String describes the batch in one line.
func (b Batch) String() string {
	count := func(n int64, noun string) string {
		return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
	}
	line := fmt.Sprintf("Batch %d: read %s in %s, wrote %s", b.Number, count(b.Rows, "row"), count(b.Files, "file"), count(b.Written, "row"))
	if b.LateRows > 0 {
		line += ", left out " + count(b.LateRows, "late row")
	}
	if !b.Watermark.IsZero() {
		line += fmt.Sprintf("; watermark %s, lag %s, %s", b.Watermark.Format(time.DateTime), b.Lag.Round(time.Second), count(b.OpenWindows, "open window"))
	}
	if b.Waiting > 0 {
		line += "; waiting for " + count(b.Waiting, "file")
	}
	return fmt.Sprintf("%s (%.3f s)", line, b.Elapsed.Seconds())
}
