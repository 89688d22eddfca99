package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/internal/spread"
	"github.com/usql/usql/runtime/storage"
)

// ticketTaker is a cluster that keeps a job's ticket, and runs nothing.
type ticketTaker struct{ ticket }

var errTaken = errors.New("the ticket was taken")

func (c *ticketTaker) Open(_ context.Context, encoded []byte) (cluster.Session, error) {
	return nil, errors.Join(errTaken, spread.Decode(encoded, &c.ticket))
}

func TestATaskRefusesUserCodeAsItsJobDoes(t *testing.T) {
	root, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	const script = `@r = SELECT p.Trim() AS text FROM (VALUES ("a")) AS t(p); OUTPUT @r TO "/a.csv" USING Outputters.Csv();`
	taker := &ticketTaker{}
	job, err := Compile(t.Context(), root, Script{Name: "a.usql", Text: []byte(script)}, Options{Outputters: text.Factories(), Cluster: taker, RefuseUserCode: true})
	if err == nil {
		_, err = job.Run(t.Context())
	}
	if !errors.Is(err, errTaken) {
		t.Fatal(err)
	}
	// As if the executor saw something else than the driver did.
	taker.Script.Text = []byte(strings.Replace(script, "p.Trim()", "System.IO.File.ReadAllText(p)", 1))
	var in bytes.Buffer
	for _, opening := range []any{taker.ticket, struct{ Ordinal int }{}, struct{ Split int64 }{}} { // then a spec and a share
		encoded, err := spread.Encode(opening)
		if err := errors.Join(err, cluster.Frame{Bytes: encoded}.Write(&in)); err != nil {
			t.Fatal(err)
		}
	}
	host := TaskHost{Options: func([]byte) (Options, error) { return Options{Outputters: text.Factories()}, nil }}
	if err := RunTask(t.Context(), host, &in, io.Discard); err == nil || !strings.Contains(err.Error(), "is user code") {
		t.Errorf("got %v", err)
	}
}
