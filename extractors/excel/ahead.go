package excel

import (
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format/transcode"
)

// ahead unpacks a sheet on a goroutine of its own, which takes about as long as parsing it.
type ahead struct {
	full, free chan []byte
	stop       chan struct{}
	err        error // set before full is closed
	chunk      []byte
	unread     []byte
}

func readAhead(source io.Reader) *ahead {
	const chunks, size = 4, 256 << 10
	a := &ahead{full: make(chan []byte, chunks), free: make(chan []byte, chunks), stop: make(chan struct{})}
	for range chunks {
		a.free <- make([]byte, size)
	}
	go func() {
		defer close(a.full)
		a.err = diag.Recover(func() error { return a.fill(source) })
	}()
	return a
}

func (a *ahead) fill(source io.Reader) error {
	for {
		select {
		case <-a.stop:
			return io.ErrClosedPipe
		case chunk := <-a.free:
			n, err := transcode.Fill(source, chunk)
			if a.full <- chunk[:n]; err != nil {
				return err
			}
		}
	}
}

func (a *ahead) Read(b []byte) (int, error) {
	if len(a.unread) == 0 {
		if a.chunk != nil {
			a.free <- a.chunk
		}
		if a.chunk = <-a.full; a.chunk == nil {
			return 0, a.err
		}
		a.unread = a.chunk
	}
	n := copy(b, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// close returns once the source is no longer being read.
func (a *ahead) close() {
	close(a.stop)
	for range a.full {
	}
}
