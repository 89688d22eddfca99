// Package clustertest is a cluster within one process, which takes every
// liberty that a real one may: tasks run out of order, some run twice, and
// blocks arrive shuffled.
package clustertest

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/usql/usql/runtime/cluster"
)

// Cluster implements cluster.Cluster.
type Cluster struct {
	Capacity cluster.Capacity
	// Task does what the process of a task would.
	Task func(ctx context.Context, in io.Reader, out io.Writer) error
	// Watch, if not nil, sees each wave that has run, and the bytes in each of its partitions.
	Watch func(wave cluster.Wave, partitions []int)
}

// Open implements cluster.Cluster.
func (c *Cluster) Open(_ context.Context, ticket []byte) (cluster.Session, error) {
	return &session{of: c, ticket: ticket, random: rand.New(rand.NewPCG(1, 2)), attempts: map[int][][2][]cluster.Frame{}}, nil
}

type session struct {
	of     *Cluster
	ticket []byte
	random *rand.Rand
	// attempts has the blocks of two attempts, which may be one, for each task of each wave.
	attempts map[int][][2][]cluster.Frame
}

func (s *session) Capacity() cluster.Capacity { return s.of.Capacity }

func (*session) Close() {}

func (s *session) Run(ctx context.Context, wave cluster.Wave, report func(cluster.Report)) error {
	attempts, sizes := make([][2][]cluster.Frame, len(wave.Tasks)), make([]int, wave.Partitions)
	for _, task := range s.random.Perm(len(wave.Tasks)) {
		for attempt := range 1 + s.random.IntN(2) {
			blocks, body, err := s.attempt(ctx, wave, task)
			if err != nil {
				return err
			}
			attempts[task][attempt], attempts[task][1] = blocks, blocks
			report(cluster.Report{Wave: wave.ID, Task: task, Body: body})
		}
		for _, block := range attempts[task][0] {
			sizes[block.Tag] += len(block.Bytes)
		}
	}
	if s.attempts[wave.ID] = attempts; s.of.Watch != nil {
		s.of.Watch(wave, sizes)
	}
	return ctx.Err()
}

// blocks returns what one attempt of a task is given.
func (s *session) blocks(wave cluster.Wave, task int) (blocks []cluster.Frame) {
	for i, from := range slices.Concat(wave.Reads, wave.Broadcasts) {
		for _, attempts := range s.attempts[from] {
			for _, block := range attempts[s.random.IntN(2)] {
				if i >= len(wave.Reads) || block.Tag == task {
					blocks = append(blocks, block)
				}
			}
		}
	}
	s.random.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	return blocks
}

func (s *session) attempt(ctx context.Context, wave cluster.Wave, task int) (blocks []cluster.Frame, report []byte, err error) {
	var in, out bytes.Buffer
	opening := []cluster.Frame{{Bytes: s.ticket}, {Bytes: wave.Spec}, {Tag: task, Bytes: wave.Tasks[task]}}
	for _, frame := range slices.Concat(opening, s.blocks(wave, task), []cluster.Frame{{Tag: cluster.End}}) {
		_ = frame.Write(&in) // a buffer takes all
	}
	wanted, done := io.Pipe()
	defer done.Close()
	if err := s.of.Task(ctx, io.MultiReader(&in, wanted), &out); err != nil {
		return nil, nil, err
	}
	for {
		frame, err := cluster.ReadFrame(&out)
		if err != nil || frame.Tag == cluster.End {
			return blocks, frame.Bytes, err
		}
		blocks = append(blocks, frame)
	}
}
