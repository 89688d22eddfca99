package stream

import (
	"fmt"
	"time"

	"github.com/usql/usql/lang/diag"
)

// String describes the batch in one line.
func (b Batch) String() string {
	line := fmt.Sprintf("Batch %d: read %s in %s, wrote %s", b.Number, diag.Count(b.Rows, "row"), diag.Count(b.Files, "file"), diag.Count(b.Written, "row"))
	if b.LateRows > 0 {
		line += ", left out " + diag.Count(b.LateRows, "late row")
	}
	if b.LateFiles != "" {
		line += " (kept in " + b.LateFiles + ")"
	}
	if !b.Watermark.IsZero() {
		line += fmt.Sprintf("; watermark %s, lag %s, %s", b.Watermark.Format(time.DateTime), b.Lag.Round(time.Second), diag.Count(b.OpenWindows, "open window"))
	}
	if b.Waiting > 0 {
		line += "; waiting for " + diag.Count(b.Waiting, "file")
	}
	return fmt.Sprintf("%s (%.3f s)", line, b.Elapsed.Seconds())
}
