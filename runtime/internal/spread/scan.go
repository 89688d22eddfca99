package spread

import (
	"context"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// fileWeight guesses the bytes of a file's rows.
func fileWeight(f plan.File) int64 {
	const packing = 4
	if storage.Compressed(f.Path) {
		return packing * f.Size
	}
	return f.Size
}

// scan returns the stream of an Extract, or nil if it has no files. A task takes some whole files or a portion of one.
// It adds their splits to a count, which is that of one machine wherever a sample depends on it.
func (d *driver) scan(ctx context.Context, from source, node *plan.Extract, splits *int64) (*stream, error) {
	if node.Extractor.Remote {
		return d.fetch(ctx, from, node, splits)
	}
	files, virtuals, total := d.ledger.Files(node), virtualTypes(node), int64(0)
	opening := d.TaskBytes / 256 // what it costs to open a file, in bytes
	for _, f := range files {
		total += opening + fileWeight(f)
	}
	size, charts, surveyed := d.shareSize(total), make([]*chart, len(files)), []*chart{}
	tableFollows := slices.ContainsFunc(d.graph.Stages[from.Stage-1].Inputs[from.Input+1:], func(in stage.Input) bool { return in.Table != nil })
	for i, f := range files {
		c := newChart(file{f.Path, f.Size, PackRow(virtuals, f.Virtuals)}, int(max(1, (f.Size+size/2)/size)))
		if storage.Compressed(f.Path) {
			c.cuts = 1
		}
		charts[i], c.counted = c, node.Sampled && (i < len(files)-1 || tableFollows)
		if (c.cuts > 1 || c.counted) && exec.Cuts(node, &f) {
			surveyed = append(surveyed, c)
		}
	}
	if err := d.survey(ctx, from, surveyed); err != nil || len(files) == 0 {
		return nil, err
	}
	var shares []*share
	var room int64
	for i, c := range charts {
		weight := opening + fileWeight(files[i])
		for _, portion := range c.portions() {
			if portion != nil {
				shares, room = append(shares, &share{Files: []file{c.file}, Portion: portion, Split: *splits + portion.From.Part}), 0
				continue
			}
			if room <= weight/2 {
				shares, room = append(shares, &share{Split: *splits}), size
			}
			last := shares[len(shares)-1]
			last.Files, room = append(last.Files, c.file), room-weight
		}
		*splits += c.splits
	}
	s := d.newStream(from, shares)
	s.weight = total
	return s, nil
}
