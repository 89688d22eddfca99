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

// shareSize returns the bytes for each task of a scan, such that the tasks fill whole rounds of the slots.
func (d *driver) shareSize(total int64) int64 {
	const mostRounds = 16
	slots := int64(d.Slots)
	rounds := min(1+total/(slots*d.TaskBytes), mostRounds)
	return max(1+total/(rounds*slots), d.worthATask())
}

// scan returns the stream of an Extract, or nil if it has no files. A task takes some whole files or a portion of one.
func (d *driver) scan(ctx context.Context, from source, node *plan.Extract) (*stream, error) {
	if node.Extractor.Remote {
		from.Kind = fromParcel
		return d.fetch(ctx, from, node)
	}
	files, virtuals, total := d.ledger.Files(node), virtualTypes(node), int64(0)
	opening := d.TaskBytes / 256 // what it costs to open a file, in bytes
	for _, f := range files {
		total += opening + fileWeight(f)
	}
	size, charts, surveyed := d.shareSize(total), make([]*chart, len(files)), []*chart{}
	for i, f := range files {
		charts[i] = newChart(file{f.Path, f.Size, PackRow(virtuals, f.Virtuals)}, int(max(1, (f.Size+size/2)/size)))
		if (charts[i].cuts > 1 || d.countsSplits) && exec.Divisible(node, &f) {
			surveyed = append(surveyed, charts[i])
		}
	}
	if err := d.survey(ctx, from, surveyed); err != nil || len(files) == 0 {
		return nil, err
	}
	var shares []*share
	var splits, room int64
	for i, c := range charts {
		weight := opening + fileWeight(files[i])
		for _, portion := range c.portions() {
			if portion != nil {
				shares, room = append(shares, &share{Files: []file{c.file}, Portion: portion, Split: splits + portion.From.Part}), 0
				continue
			}
			if room <= weight/2 {
				shares, room = append(shares, &share{Split: splits}), size
			}
			last := shares[len(shares)-1]
			last.Files, room = append(last.Files, c.file), room-weight
		}
		splits += max(1, c.parts)
	}
	s := d.newStream(from, shares)
	s.weight = total
	return s, nil
}

// drawsByPosition reports whether a graph has a SAMPLE that goes by the numbers of splits.
func drawsByPosition(graph *stage.Graph) bool {
	return slices.ContainsFunc(graph.Stages, func(s *stage.Stage) bool {
		return hasStep(s, func(node plan.Node) bool {
			draw, ok := node.(*plan.Draw)
			return ok && len(draw.Keys) == 0
		})
	})
}

func hasStep(s *stage.Stage, test func(plan.Node) bool) bool {
	return slices.ContainsFunc(s.Inputs, func(input stage.Input) bool {
		return slices.ContainsFunc(input.Steps, func(step stage.Step) bool { return test(step.Node) })
	})
}
