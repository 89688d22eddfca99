package api

import (
	"time"

	"github.com/usql/usql/runtime/stream"
)

// StreamOptions make a submission a stream. They are the flags of usql stream.
type StreamOptions struct {
	Checkpoint      string  `json:"checkpoint" doc:"The name under which the data root keeps its progress. Only one stream at a time can have it."`
	WatermarkColumn string  `json:"watermarkColumn,omitempty" doc:"The event time, which a windowed aggregate needs."`
	DelaySeconds    float64 `json:"delaySeconds,omitempty" doc:"How far the watermark stays behind the latest event time."`
	IntervalSeconds float64 `json:"intervalSeconds,omitempty" doc:"The time between looks for new files: 5 by default, and at least 0.1."`
	Late            string  `json:"late,omitempty" doc:"A path such as /late/{*}.csv, at which late rows are kept. By default they are in the checkpoint's folder."`
	StartOver       bool    `json:"startOver,omitempty" doc:"Forget the checkpoint and read all files again. A restart does not do so a second time."`
	Reread          bool    `json:"reread,omitempty" doc:"Take a replaced file for a new one, where the stream would fail."`
	SettleSeconds   float64 `json:"settleSeconds,omitempty" doc:"How long a file must be unchanged to count as finished."`
	MaxAheadSeconds float64 `json:"maxAheadSeconds,omitempty" doc:"How far past the clock a time may be and still move the watermark. By default, a day."`
}

// StreamOptionsOf returns the runtime's options as a submission has them.
func StreamOptionsOf(o stream.Options) *StreamOptions {
	return &StreamOptions{
		Checkpoint: o.Checkpoint, WatermarkColumn: o.Watermark.Column, DelaySeconds: o.Watermark.Delay.Seconds(), IntervalSeconds: o.Interval.Seconds(),
		Late: o.Late, StartOver: o.StartOver, Reread: o.Reread, SettleSeconds: o.Settle.Seconds(), MaxAheadSeconds: o.MaxAhead.Seconds(),
	}
}

// Runtime returns the options as the runtime takes them.
func (o *StreamOptions) Runtime() stream.Options {
	return stream.Options{
		Checkpoint: o.Checkpoint, Watermark: stream.Watermark{Column: o.WatermarkColumn, Delay: Duration(o.DelaySeconds)}, Interval: Duration(o.IntervalSeconds),
		Late: o.Late, StartOver: o.StartOver, Reread: o.Reread, Settle: Duration(o.SettleSeconds), MaxAhead: Duration(o.MaxAheadSeconds),
	}
}

// Duration converts seconds, in which the API gives every length of time.
func Duration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Microsecond)
}

// StreamStatus is how far a stream has come. Its figures are the checkpoint's, so they outlast a job.
type StreamStatus struct {
	Checkpoint  string       `json:"checkpoint"`
	Watermark   time.Time    `json:"watermark,omitzero" doc:"Absent until a row has given one."`
	LagSeconds  float64      `json:"lagSeconds,omitempty" doc:"How far the watermark is behind the server's clock, now."`
	LateRows    int64        `json:"lateRows" doc:"Those of all batches."`
	OpenWindows int64        `json:"openWindows"`
	LastBatch   *StreamBatch `json:"lastBatch,omitempty"`
	Restart     time.Time    `json:"restart,omitzero" doc:"When it may start again, while it waits after a failure."`
}

// StreamBatch is a batch that a stream has committed.
type StreamBatch struct {
	Number       int64     `json:"number" doc:"From 1."`
	Committed    time.Time `json:"committed"`
	Read         Amount    `json:"read" doc:"From the file sets."`
	WrittenRows  int64     `json:"writtenRows"`
	LateRows     int64     `json:"lateRows"`
	LateFiles    string    `json:"lateFiles,omitempty" doc:"The path of the file that keeps them. Several are joined by a comma and a space."`
	WaitingFiles int64     `json:"waitingFiles" doc:"The files that were still being written."`
	Seconds      float64   `json:"seconds"`
}

// StreamStatusOf describes a checkpoint, given its latest batch or else the zero value.
func StreamStatusOf(checkpoint string, b stream.Batch) *StreamStatus {
	status := &StreamStatus{Checkpoint: checkpoint, Watermark: b.Watermark, LateRows: b.TotalLateRows, OpenWindows: b.OpenWindows}
	if b.Number > 0 {
		status.LastBatch = &StreamBatch{
			Number: b.Number, Committed: b.Committed, Read: Amount{Rows: b.Rows, Bytes: b.Bytes, Files: b.Files},
			WrittenRows: b.Written, LateRows: b.LateRows, LateFiles: b.LateFiles, WaitingFiles: b.Waiting, Seconds: b.Elapsed.Seconds(),
		}
	}
	return status
}
