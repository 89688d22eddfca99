package jobs

import (
	"context"
	"sync"
	"time"
)

// AllJobs is the id that watches every job.
const AllJobs = ""

// Watch returns a channel that gets a value when a job may have changed, until
// ctx ends. This server's changes are told at once, and those of others soon.
func (s *Service) Watch(ctx context.Context, id string) <-chan struct{} {
	changes := make(chan struct{}, 1)
	s.watchers.add(id, changes)
	context.AfterFunc(ctx, func() { s.watchers.remove(id, changes) })
	if s.db.shared {
		go func() {
			for ticks := time.Tick(saveInterval); ctx.Err() == nil; <-ticks {
				signal(changes)
			}
		}()
	}
	return changes
}

// signal leaves a value in a channel, unless one is waiting there.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// watchers are the channels of those who wait for changes, by job.
type watchers struct {
	mutex sync.Mutex
	byJob map[string]map[chan struct{}]bool
}

func (w *watchers) add(id string, changes chan struct{}) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byJob == nil {
		w.byJob = map[string]map[chan struct{}]bool{}
	}
	if w.byJob[id] == nil {
		w.byJob[id] = map[chan struct{}]bool{}
	}
	w.byJob[id][changes] = true
}

func (w *watchers) remove(id string, changes chan struct{}) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if delete(w.byJob[id], changes); len(w.byJob[id]) == 0 {
		delete(w.byJob, id)
	}
}

func (w *watchers) wake(id string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, watched := range []string{id, AllJobs} {
		for changes := range w.byJob[watched] {
			signal(changes)
		}
	}
}
