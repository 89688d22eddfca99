package spread

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/exec"
)

// survey reports as many of the marks that it is asked for as it can find.
// A fault in the file is left to the scan, which meets faults in their order.
func (t *task) survey(ctx context.Context) error {
	ask, r := t.share.Survey, &t.report
	r.Splits = 1
	err := t.fragment.Survey(ctx, t.extract(), t.files()[0], func(parts format.Parts) (err error) {
		file, seeks := parts.(format.Seeker)
		if seeks {
			r.Parts = file.Count()
		}
		if r.Splits = r.Parts; r.Parts == 0 && ask.Count {
			r.Splits, err = count(ctx, parts)
			return err
		}
		cuts := min(int64(ask.Cuts), r.Parts)
		if int64(ask.First) >= cuts-1 {
			return nil
		}
		var mark format.Mark
		if ask.From != nil && ask.First > 0 {
			mark, err = *ask.From, file.Seek(ctx, *ask.From)
		} else if ask.First > 0 {
			if mark, err = file.Guess(ctx, int64(ask.First)*r.Parts/cuts); err != nil {
				return ctx.Err()
			}
		}
		for next := int64(ask.First) + 1; err == nil; next++ {
			if r.Marks = append(r.Marks, mark); next > min(int64(ask.Last), cuts-1) {
				break
			}
			mark, err = file.Skip(ctx, next*r.Parts/cuts)
		}
		return err
	})
	if _, faulty := errors.AsType[*diag.Diagnostic](err); faulty {
		return nil
	}
	return err
}

// count goes through the parts of a file that can be read only from its start, and parses none.
func count(ctx context.Context, parts format.Parts) (n int64, err error) {
	for ; ; n++ {
		part, err := parts.Next(ctx)
		if err == io.EOF {
			return n, nil
		}
		if err == nil {
			err = part.Close()
		}
		if err != nil {
			return 0, err
		}
	}
}

// chart is what the driver knows of where a file can be cut.
type chart struct {
	file  file
	cuts  int
	parts int64
	// splits is how many one machine makes of the file. It is certain only if they are counted.
	splits  int64
	counted bool
	// marks are those that are certain, from the start of the file on.
	marks []format.Mark
	// links has the two ends of each portion that has been surveyed, the first maybe a guess.
	links map[int][2]format.Mark
	stuck bool
}

func newChart(f file, cuts int) *chart {
	return &chart{file: f, cuts: cuts, splits: 1, marks: []format.Mark{{}}, links: map[int][2]format.Mark{}}
}

// questions returns the surveys that are still needed. The first round guesses
// all marks at once, the second mends one wrong guess, and the third trusts none.
func (c *chart) questions(round int) (asks []survey) {
	known := len(c.marks) - 1
	switch {
	case round == 0:
		for first := range max(1, c.cuts-1) {
			asks = append(asks, survey{Cuts: c.cuts, First: first, Last: first + 1, Count: c.counted && first == 0})
		}
	case c.stuck || int64(len(c.marks)) >= min(int64(c.cuts), c.parts):
	case round == 1:
		asks = []survey{{Cuts: c.cuts, First: known, Last: known + 1, From: &c.marks[known]}}
	default:
		asks = []survey{{Cuts: c.cuts, First: known, Last: c.cuts, From: &c.marks[known]}}
	}
	return asks
}

func (c *chart) learn(ask survey, r *report) {
	if c.parts = max(c.parts, r.Parts); ask.Count {
		c.splits = r.Splits
	}
	for i := 1; i < len(r.Marks); i++ {
		c.links[ask.First+i-1] = [2]format.Mark{r.Marks[i-1], r.Marks[i]}
	}
	for {
		last := c.marks[len(c.marks)-1]
		link, ok := c.links[len(c.marks)-1]
		if !ok || link[0].State != last.State {
			break
		}
		link[1].Lines += last.Lines - link[0].Lines
		c.marks = append(c.marks, link[1])
	}
	c.stuck = c.stuck || ask.From != nil && len(c.marks)-1 < ask.Last
}

// portions returns the file in order. A file that cannot be cut is one nil portion.
func (c *chart) portions() []*exec.Portion {
	if len(c.marks) == 1 {
		return []*exec.Portion{nil}
	}
	portions := make([]*exec.Portion, len(c.marks))
	for i, mark := range c.marks {
		if portions[i] = (&exec.Portion{From: mark, End: math.MaxInt64}); i > 0 {
			portions[i-1].End = mark.Part
		}
	}
	return portions
}

// survey finds the marks of some files of a scan.
func (d *driver) survey(ctx context.Context, scan source, charts []*chart) error {
	const rounds = 3
	scan.Kind = surveying
	for round := range rounds {
		var asked []*chart
		var shares []*share
		for _, c := range charts {
			for _, ask := range c.questions(round) {
				asked, shares = append(asked, c), append(shares, &share{Files: []file{c.file}, Survey: ask})
			}
		}
		if len(shares) == 0 {
			break
		}
		learn := func(task int, r *report) { asked[task].learn(shares[task].Survey, r) }
		if _, err := d.wave(ctx, d.newStream(scan, shares), spec{Sink: sink{Stage: scan.Stage}}, learn); err != nil {
			return err
		}
	}
	return nil
}
