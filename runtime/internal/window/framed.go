package window

import (
	"errors"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/vector"
)

// framed is the aggregates over one frame of each row.
//
// It never takes a row out of a state, which MIN cannot do and which makes a
// sum of doubles drift. Frames only move forward, so those of many rows in turn
// contain one pivot. Such a frame is a head, up to the pivot, and a tail after
// it. Tails are running totals from the pivot forward, and heads from the pivot
// backward. When the frames have passed the pivot, the next one's end is the
// new pivot, so a row is in at most one run of heads and one of tails.
//
// The heads of a chunk stop short of a distant pivot. Checkpoints supply the
// rest: number k, from 0, is the state of the k+1 chunks before the pivot.
type framed struct {
	chunk *chunk
	frame plan.Frame
	// Each call's states are the checkpoints, then a tail for each of frames, then a head for each.
	calls []*aggregated

	// What the last chunk left. Each call has the state of the rows [pivot, tailEnd) as its tail.
	pivot       int64
	tailEnd     int64
	checkpoints int

	frames            []pivoted
	frameOf           []int32 // each row's index in frames
	tails, heads, far feed
}

// pivoted is the frame of one row, or of several in turn.
type pivoted struct {
	span
	pivot int64
}

func newFramed(frame plan.Frame, c *chunk) *framed {
	return &framed{chunk: c, frame: frame, tails: feed{cursor: c.newCursor()}, heads: feed{cursor: c.newCursor()}, far: feed{cursor: c.newCursor()}}
}

func (f *framed) compute() error {
	if f.chunk.from == 0 {
		f.pivot = -1
	}
	f.findFrames()
	last := f.frames[len(f.frames)-1]
	if last.pivot != f.pivot {
		if err := f.makeCheckpoints(last); err != nil {
			return err
		}
	}
	f.renew(f.checkpoints, 2*len(f.frames))
	if err := f.makeTails(); err != nil {
		return err
	}
	f.pivot, f.tailEnd = last.pivot, last.to
	for _, call := range f.calls {
		call.states.Export(call.tail, []int32{f.tailOf(len(f.frames) - 1)})
	}
	if err := f.addHeads(); err != nil {
		return err
	}
	return f.finish()
}

// renew keeps some states of each call, and adds empty ones.
func (f *framed) renew(kept, empty int) {
	for _, call := range f.calls {
		call.states.Resize(kept)
		call.states.Resize(kept + empty)
	}
}

func (f *framed) tailOf(frame int) int32 { return int32(f.checkpoints + frame) }

func (f *framed) headOf(frame int) int32 { return int32(f.checkpoints + len(f.frames) + frame) }

func (f *framed) findFrames() {
	c, pivot, n := f.chunk, f.pivot, 0
	frames, frameOf := resize(f.frames, c.len()), resize(f.frameOf, c.size)
	clear(frameOf[c.len():])
	for i := 0; i < c.len(); i++ {
		rows := c.frame(i, f.frame)
		if rows.from > pivot {
			if pivot = rows.to; f.frame.Start == -plan.Unbounded {
				pivot = rows.from // these frames never lose a row, so they need no head
			}
		}
		if n == 0 || rows != frames[n-1].span {
			frames[n] = pivoted{rows, pivot}
			n++
		}
		if frameOf[i] = int32(n - 1); f.frame == plan.WholePartition {
			end := int(min(rows.to, c.to) - c.from)
			fill(frameOf[i:end], int32(n-1))
			i = end - 1
		}
	}
	f.frames, f.frameOf = frames[:n], frameOf
}

// chunksBefore counts the checkpoints that lie within a frame's head.
func (f *framed) chunksBefore(frame pivoted) int64 {
	if frame.pivot-frame.from <= f.chunk.most { // spares short frames a division
		return 0
	}
	return (frame.pivot - frame.from - 1) / f.chunk.most
}

func (f *framed) makeCheckpoints(frame pivoted) error {
	f.checkpoints = int(f.chunksBefore(frame))
	f.renew(0, f.checkpoints)
	for k := int64(f.checkpoints) - 1; k >= 0; k-- {
		f.far.add(int32(k), span{frame.pivot - (k+1)*f.chunk.most, frame.pivot - k*f.chunk.most})
	}
	for k := 1; k < f.checkpoints; k++ {
		f.far.carry(int32(k), int32(k-1))
	}
	return f.far.flush(f.calls)
}

func (f *framed) makeTails() error {
	var err error
	previous := pivoted{span{to: f.tailEnd}, f.pivot}
	for i, frame := range f.frames {
		from := previous.to
		switch {
		case frame.pivot != previous.pivot:
			from = frame.pivot
		case i == 0:
			for _, call := range f.calls {
				err = errors.Join(err, call.states.Merge([]int32{f.tailOf(0)}, call.tail, vector.All(1)))
			}
		default:
			f.tails.carry(f.tailOf(i), f.tailOf(i-1))
		}
		f.tails.add(f.tailOf(i), span{from, frame.to})
		previous = frame
	}
	return errors.Join(err, f.tails.flush(f.calls))
}

// addHeads makes the heads, and adds each to its tail.
func (f *framed) addHeads() error {
	if f.frame.Start == -plan.Unbounded {
		return nil
	}
	frames, firstTail, firstHead := f.frames, f.tailOf(0), f.headOf(0)
	followed := func(i int) bool { return i+1 < len(frames) && frames[i+1].pivot == frames[i].pivot }
	for i := range frames {
		frame, to := &frames[i], frames[i].pivot
		if followed(i) {
			to = frames[i+1].from
		} else if chunks := f.chunksBefore(*frame); chunks > 0 {
			to -= chunks * f.chunk.most
			f.heads.carry(firstHead+int32(i), int32(chunks-1))
		}
		f.heads.add(firstHead+int32(i), span{frame.from, to})
	}
	to, from := f.heads.to, f.heads.from // in registers, as most rows add to them twice
	for i := len(frames) - 1; i >= 0; i-- {
		head, tail := firstHead+int32(i), firstTail+int32(i)
		if frames[i].from == frames[i].pivot {
			continue
		} else if followed(i) {
			to, from = append(to, head), append(from, head+1)
		}
		to, from = append(to, tail), append(from, head)
	}
	f.heads.to, f.heads.from = to, from
	return f.heads.flush(f.calls)
}

func (f *framed) finish() error {
	tails := vector.All(int(f.headOf(0)))[f.tailOf(0):]
	for _, call := range f.calls {
		results := call.results
		if len(tails) == len(f.frameOf) { // each row has a frame of its own
			results = call.out
		}
		if err := call.states.Finish(results, tails); err != nil {
			return err
		} else if results != call.out {
			call.out.Gather(results, f.frameOf)
		}
	}
	return nil
}
