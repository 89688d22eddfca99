package engine_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// hooked is an outputter that calls a function for each batch, after writing something.
type hooked struct {
	hook func(*vector.Batch) error
	to   io.Writer
}

func (h hooked) Create(_ context.Context, _ string, to io.Writer) (format.Writer, error) {
	return hooked{h.hook, to}, nil
}

func (h hooked) Write(_ context.Context, batch *vector.Batch) error {
	_, err := io.WriteString(h.to, "x")
	return errors.Join(err, h.hook(batch))
}

func (hooked) Close() error { return nil }

func hookedOutputter(hook func(*vector.Batch) error) []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{
		Name: "Demo.Hooked",
		New:  func([]format.Column, format.Options) (format.Outputter, error) { return hooked{hook: hook}, nil },
	}}
}

const sortWords = `
@words = EXTRACT word string FROM "/in.txt" USING new Demo.Words();
OUTPUT @words TO "/new/out.txt" ORDER BY word USING new Demo.Hooked();`

// runHooked sorts five words into a hook. If that fails, it checks that the data root is as it was.
func runHooked(ctx context.Context, t *testing.T, options engine.Options, hook func(*vector.Batch) error) (*engine.Result, error) {
	t.Helper()
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "in.txt"), []byte("e d c b a"), 0o666))
	root := must(storage.Open(ctx, folder))
	defer root.Close()
	options.Extractors = demo.Extractors
	options.Outputters = hookedOutputter(hook)
	result, err := must(engine.Compile(ctx, root, engine.Script{Name: "a.usql", Text: []byte(sortWords)}, options)).Run(ctx)
	if entries := must(os.ReadDir(folder)); err != nil && len(entries) != 1 {
		t.Errorf("the failed run left %v", entries)
	}
	return result, err
}

func TestPanicInAFormatIsABug(t *testing.T) {
	_, err := runHooked(t.Context(), t, engine.Options{}, func(*vector.Batch) error { panic("oops") })
	if _, ok := errors.AsType[*diag.Bug](err); !ok || !strings.Contains(err.Error(), "engine_test.go") {
		t.Errorf("got %v", err)
	}
}

func TestFailureOfTheEnvironmentIsNoDiagnostic(t *testing.T) {
	_, err := runHooked(t.Context(), t, engine.Options{}, func(*vector.Batch) error { return io.ErrShortWrite })
	if _, blamed := errors.AsType[*diag.Diagnostic](err); blamed || !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingOutlastsAStuckFormat(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := runHooked(ctx, t, engine.Options{}, func(*vector.Batch) error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestProgress(t *testing.T) {
	read := make(chan struct{})
	allRead := sync.OnceFunc(func() { close(read) })
	options := engine.Options{Progress: func(p engine.Progress) {
		if p.Read == (engine.Amount{Rows: 5, Bytes: 9, Files: 1}) && p.InputBytes == 9 {
			allRead()
		}
	}}
	result := must(runHooked(t.Context(), t, options, func(*vector.Batch) error { <-read; return nil }))
	if output := result.Outputs[0]; output.Path != "new/out.txt" || output.Rows != 5 || !output.Ordered || result.Spilled != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestStageFigures(t *testing.T) {
	var last engine.Progress
	result := must(runHooked(t.Context(), t, engine.Options{Progress: func(p engine.Progress) { last = p }}, func(*vector.Batch) error { return nil }))
	output := result.Outputs[0]
	first, writer := last.Graph[0], last.Graph[output.Stage-1]
	if first.RowsIn != 5 || first.BytesRead != 9 || len(first.Inputs) != 1 {
		t.Errorf("the first stage is %+v", first)
	}
	if !writer.Ended || writer.RowsOut != 5 || writer.BytesWritten != output.Bytes || writer.Output == "" {
		t.Errorf("the stage that wrote %+v is %+v", output, writer)
	}
}

func TestForcedSpillAndProfile(t *testing.T) {
	options := engine.Options{Profile: true, Stress: engine.Stress{ForceSpill: true}}
	result := must(runHooked(t.Context(), t, options, func(*vector.Batch) error { return nil }))
	if result.Spilled == 0 || result.Profile[0].Rows != 5 {
		t.Errorf("got %+v", result)
	}
}
