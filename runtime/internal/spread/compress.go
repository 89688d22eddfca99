package spread

import (
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// compress has tasks make one stream of a text, and returns its pieces. Streams end to end would
// be a valid file too, but some readers stop after the first. Only gzip's can be made by many tasks.
func (w *writing) compress(ctx context.Context, path string, text []storage.Piece) (pieces []storage.Piece, err error) {
	stretches := []storage.Stretch{{Text: text}}
	if storage.Gzipped(path) {
		stretches = storage.Stretches(text, w.shareSize(storage.SizeOf(text)))
	}
	var shares []*share
	for _, stretch := range stretches {
		shares = append(shares, &share{Stretch: stretch})
	}
	reports, err := w.chores(ctx, compressing, shares, nil)
	if err != nil {
		return nil, err
	}
	var sums []storage.Checksum
	for _, r := range reports {
		pieces, sums = append(pieces, r.Written[0].piece()), append(sums, r.Compressed)
	}
	if storage.Gzipped(path) {
		pieces = append(pieces, storage.Literal(storage.GzipTrailer(sums)))
	}
	return pieces, nil
}

func (t *task) compress(ctx context.Context) error {
	output := t.stage(t.Sink.Stage).Sink.Output
	path, root := lonePath(output), t.config.Root
	piece, err := t.writePart(ctx, func(to io.Writer) (err error) {
		if storage.Gzipped(path) {
			t.report.Compressed, err = root.PackStretch(ctx, t.share.Stretch, to)
			return err
		}
		text := root.ReadPieces(ctx, t.share.Stretch.Text)
		defer text.Close()
		stream, _ := storage.Compress(path, to)
		_, err = io.Copy(stream, text)
		return cmp.Or(err, stream.Close())
	})
	t.report.Written = []written{{Part: piece.Part, Bytes: piece.Size}}
	return diag.Locate(output.Path.At, err)
}
