package spread

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/storage"
)

// draft is an output file as a list of pieces. The driver makes the list, and one task
// then joins the pieces into a new part. No two tasks write to one file: many shared
// folders would lose bytes, and an attempt that outlives the commit could change the result.
type draft struct {
	Path, Token string
	Pieces      []storage.Piece
}

// whole reports whether the draft is a part that can be adopted as it is.
func (d *draft) whole() bool { return len(d.Pieces) == 1 && storage.MadeFor(d.Pieces[0].Part, d.Token) }

// finish makes each file of an output from its parts, which are in order, and adopts it.
func (w *writing) finish(ctx context.Context, wrote sink, parts []written) error {
	byPath := map[string][]written{}
	for _, part := range parts {
		byPath[part.Path] = append(byPath[part.Path], part)
	}
	var drafts []*draft
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		d, err := w.newDraft(ctx, path, byPath[path], wrote.Bare)
		if err != nil {
			return err
		}
		drafts = append(drafts, d)
	}
	if err := w.join(ctx, slices.DeleteFunc(slices.Clone(drafts), (*draft).whole), wrote.Needs); err != nil {
		return err
	}
	for _, d := range drafts {
		if err := w.config.Transaction.Adopt(ctx, d.Path, d.Pieces[0].Part); err != nil {
			return diag.Locate(w.output.Path.At, err)
		}
		file, counted := exec.WrittenFile{Path: d.Path, Output: w.output, Bytes: d.Pieces[0].Size}, int64(0)
		for _, part := range byPath[d.Path] {
			file.Rows, file.Report, counted = file.Rows+part.Rows, cmp.Or(file.Report, part.Report), counted+part.Bytes
		}
		if wrote.Bare {
			counted = 0
		}
		w.files = append(w.files, file)
		w.noteWritten(w.stage.ID, 0, file.Bytes-counted)
	}
	return nil
}

func (w *writing) newDraft(ctx context.Context, path string, parts []written, bare bool) (d *draft, err error) {
	d = &draft{Path: path}
	if d.Token, err = w.config.Transaction.Share(ctx, path); err != nil {
		return nil, diag.Locate(w.output.Path.At, err)
	}
	for _, part := range parts {
		if part.Bytes > 0 {
			d.Pieces = append(d.Pieces, part.piece())
		}
	}
	if outputter, ok := w.outputter.(format.Bracketer); ok && bare {
		d.Pieces = bracket(d.Pieces, outputter.Brackets())
	}
	switch {
	case bare && storage.Compressed(path):
		d.Pieces, err = w.compress(ctx, path, d.Pieces)
	case d.Pieces == nil:
		d.Pieces = []storage.Piece{parts[0].piece()}
	}
	return d, err
}

func bracket(rows []storage.Piece, b format.Brackets) []storage.Piece {
	if len(rows) == 0 {
		return []storage.Piece{storage.Literal([]byte(b.Empty))}
	}
	rows[0].Offset, rows[0].Size = int64(len(b.Open)), rows[0].Size-int64(len(b.Open))
	return slices.Concat([]storage.Piece{storage.Literal([]byte(b.Open))}, rows, []storage.Piece{storage.Literal([]byte(b.Close))})
}

// chores runs a wave whose tasks have no rows, and returns their reports.
func (w *writing) chores(ctx context.Context, kind sourceKind, shares []*share, needs []byte) ([]*report, error) {
	reports, common := make([]*report, len(shares)), spec{Sink: sink{Stage: w.stage.ID, Token: w.token, Needs: needs}}
	_, err := w.wave(ctx, w.newStream(source{Kind: kind, Stage: w.stage.ID}, shares), common, func(task int, r *report) { reports[task] = r })
	return reports, err
}

// join has tasks make some drafts whole. If there are needs, the pieces are files of sections.
func (w *writing) join(ctx context.Context, drafts []*draft, needs []byte) error {
	if len(drafts) == 0 {
		return nil
	}
	shares := make([]*share, min(len(drafts), w.Slots))
	for i, d := range drafts {
		own := cmp.Or(shares[i%len(shares)], &share{})
		own.Drafts, shares[i%len(shares)] = append(own.Drafts, *d), own
	}
	reports, err := w.chores(ctx, joining, shares, needs)
	for i := 0; err == nil && i < len(drafts); i++ {
		drafts[i].Pieces = []storage.Piece{reports[i%len(shares)].Written[i/len(shares)].piece()}
	}
	return err
}

func (t *task) joinDrafts(ctx context.Context) (err error) {
	for _, d := range t.share.Drafts {
		if t.Sink.Needs != nil {
			if d.Pieces, err = t.sections(ctx, d.Pieces); err != nil {
				return err
			}
		}
		part, err := t.config.Root.JoinParts(ctx, d.Token, d.Pieces)
		if err != nil {
			return err
		}
		t.report.Written = append(t.report.Written, written{Part: part, Bytes: storage.SizeOf(d.Pieces)})
	}
	return nil
}
