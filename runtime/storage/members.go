package storage

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/usql/usql/lang/diag"
)

// A compressed file may be many members end to end, as bgzip, pzstd and log shippers write them.
// Runs of members are then unpacked side by side. Their starts are only guessed from their first
// bytes, so from the first run that does not unpack to its very end, the file is one stream again.

const (
	runBytes     = 1 << 20 // packed; a longer member ends the sharing
	mostUnpacked = 32 * runBytes
)

// memberRun is some whole members, if the guess was right.
type memberRun struct {
	packed   []byte
	unpacked bytes.Buffer
	done     chan error
}

var idleRuns = sync.Pool{New: func() any { return &memberRun{done: make(chan error, 1)} }}

// runsAhead counts those in the queues of all files, which share the cores and so a limit.
var runsAhead atomic.Int64

// members reads a compressed file.
type members struct {
	codec   *codec
	source  io.Reader
	rest    []byte // read from the source, and in no run
	cutting bool
	queue   []*memberRun
	current *memberRun
	stream  io.Reader // all that follows, once there are no more runs
}

func (m *members) Read(p []byte) (n int, err error) {
	for m.stream == nil && (m.current == nil || m.current.unpacked.Len() == 0) {
		if err := m.advance(); err != nil {
			return 0, err
		}
	}
	if m.stream != nil {
		return m.stream.Read(p)
	}
	return m.current.unpacked.Read(p)
}

// advance takes the next run, or starts the stream.
func (m *members) advance() (err error) {
	if m.current != nil {
		idleRuns.Put(m.current)
		m.current = nil
	}
	for m.cutting && (len(m.queue) == 0 || runsAhead.Load() <= int64(runtime.GOMAXPROCS(0))) {
		if err := m.cut(); err != nil {
			return err
		}
	}
	if len(m.queue) > 0 && <-m.queue[0].done == nil {
		m.current, m.queue = m.queue[0], m.queue[1:]
		runsAhead.Add(-1)
		return nil
	}
	var unread []io.Reader
	for _, r := range m.queue {
		unread = append(unread, bytes.NewReader(r.packed))
	}
	stream, err := m.codec.unpack(bufio.NewReaderSize(io.MultiReader(append(unread, bytes.NewReader(m.rest), m.source)...), 64<<10))
	if m.dropRuns(); err == io.EOF {
		return io.ErrUnexpectedEOF // even an empty text has a header
	} else if err == nil {
		m.stream, m.rest = stream, nil
	}
	return err
}

func (m *members) dropRuns() {
	runsAhead.Add(-int64(len(m.queue)))
	m.queue = nil
}

// cut reads on, and starts a run of all that lies before the last member to start.
func (m *members) cut() error {
	rest := bytes.NewBuffer(m.rest)
	_, err := io.CopyN(rest, m.source, int64(runBytes-len(m.rest)))
	if m.rest = rest.Bytes(); err != nil && err != io.EOF {
		return err
	}
	end := bytes.LastIndex(m.rest, m.codec.start)
	for end > 0 && !m.codec.plausible(m.rest[end:]) {
		end = bytes.LastIndex(m.rest[:end], m.codec.start)
	}
	if m.cutting = err == nil && end > 0; m.cutting {
		runsAhead.Add(1)
		r := idleRuns.Get().(*memberRun)
		r.packed, m.rest, m.queue = append(r.packed[:0], m.rest[:end]...), slices.Delete(m.rest, 0, end), append(m.queue, r)
		go func() { r.done <- diag.Recover(func() error { return r.unpack(m.codec) }) }()
	}
	return nil
}

func (r *memberRun) unpack(c *codec) error {
	stream, err := c.unpack(bufio.NewReader(bytes.NewReader(r.packed)))
	if err != nil {
		return err
	}
	r.unpacked.Reset()
	if _, err = r.unpacked.ReadFrom(io.LimitReader(stream, mostUnpacked)); r.unpacked.Len() == mostUnpacked {
		return errors.New("the run is too large to hold")
	}
	return err
}

// gzipHeader checks the fields after a member's first three bytes, which alone occur by chance every 16 MiB.
func gzipHeader(head []byte) bool {
	const length, flags, effort, system = 10, 3, 8, 9
	return len(head) >= length && head[flags] < 32 && head[effort]&^6 == 0 && (head[system] < 20 || head[system] == 255)
}

func bzip2Header(head []byte) bool { return len(head) >= 10 && string(head[4:10]) == "1AY&SY" }

func zstdHeader(head []byte) bool {
	const reserved = 0x18
	return len(head) > 4 && head[4]&reserved == 0
}
