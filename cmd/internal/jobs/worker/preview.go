package worker

import (
	"context"
	"errors"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// maxPreviewBytes bounds a preview's rows, so that they fit an update however much JSON escapes.
const maxPreviewBytes = 4 << 20

// Sample names the first rows of a file.
type Sample struct {
	Path  string // clean
	Rows  int
	Sheet string // of a workbook; "" for its first
}

// preview reads the task's sample. A file that is understood, but is wrong further on, still has a preview.
func (w *work) preview(ctx context.Context, root *storage.Root, options engine.Options) error {
	found, err := preview.Look(ctx, root, w.Sample.Path, preview.Options{Extractors: options.Extractors, Rows: w.Sample.Rows, Sheet: w.Sample.Sheet})
	misread, isDiagnostic := errors.AsType[*diag.Diagnostic](err)
	if found == nil || err != nil && !isDiagnostic {
		return err
	}
	columns, rows, more := found.Rows()
	kept := fitting(rows)
	answer := &api.Preview{Columns: []api.PreviewColumn{}, Rows: append([][]*string{}, rows[:kept]...), More: more || kept < len(rows), Statement: found.Statement()}
	for _, column := range columns {
		answer.Columns = append(answer.Columns, api.PreviewColumn{Name: column.Name, Type: column.Type.String(), Numeric: column.Type.IsNumeric()})
	}
	if len(columns) == 0 {
		answer.Report = found.Table()
	}
	if isDiagnostic {
		answer.Error = new(api.DiagnosticOf(misread))
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.state.Preview = answer // which goes out with the ending
	return nil
}

// fitting returns how many of the first rows are within maxPreviewBytes.
func fitting(rows [][]*string) int {
	size := 0
	for i, row := range rows {
		for _, text := range row {
			if size++; text != nil {
				size += len(*text)
			}
		}
		if size > maxPreviewBytes {
			return i
		}
	}
	return len(rows)
}
