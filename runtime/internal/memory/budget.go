// Package memory shares a run's memory among its operators, and gives them
// files for what does not fit.
//
// An operator reserves what it holds. What it could spill, it asks for, and a
// refusal means spill. Its small working buffers it takes without asking.
package memory

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/lang/diag"
)

// Budget is the memory of one run. It is safe for many threads.
type Budget struct {
	Limit   int64
	Threads int
	// SpillFolder is where spill files go; "" is the system's temporary folder.
	SpillFolder string

	gauge
	spilled atomic.Int64
}

type gauge struct{ used, peak atomic.Int64 }

func (g *gauge) add(delta int64) {
	used := g.used.Add(delta)
	for peak := g.peak.Load(); used > peak && !g.peak.CompareAndSwap(peak, used); {
		peak = g.peak.Load()
	}
}

// Used returns the bytes that are reserved now.
func (g *gauge) Used() int64 { return g.used.Load() }

// Peak returns the most bytes that were reserved at once.
func (g *gauge) Peak() int64 { return g.peak.Load() }

// Spilled returns the bytes written to spill files.
func (b *Budget) Spilled() int64 { return b.spilled.Load() }

// Crowded reports whether a finished result should go to disk, to leave room for the stages that read it.
func (b *Budget) Crowded() bool { return b.Used() > b.Limit/2 }

// CheckUnspillable refuses a state that cannot be divided, if it is too large to hold.
func (b *Budget) CheckUnspillable(size int64, what string) error {
	const alwaysFits = 16 << 20
	if size <= max(b.Limit/4, alwaysFits) {
		return nil
	}
	return diag.Errorf(diag.Span{}, "%s cannot be spilled, and needs more than a quarter of the %s that the memory limit leaves for rows",
		what, humanize.IBytes(uint64(b.Limit))).WithFix("raise --memory-limit, or collect fewer values in one row")
}

// Account is the part of a budget that one operator holds.
type Account struct {
	*Budget
	Own gauge
	// Rivals are the other operators that take rows at the same time, each with buffers of its own.
	Rivals int
}

// Working returns the size of a thread's working buffer: a share of the limit, and at most `most`.
func (a *Account) Working(most int64) int64 {
	return max(1, min(most, a.Limit/int64(16*a.Threads*(1+a.Rivals))))
}

// Reservation is memory that one thread holds on an account.
type Reservation struct {
	account *Account
	size    int64
}

// Reserve returns an empty reservation.
func (a *Account) Reserve() Reservation { return Reservation{account: a} }

// Size returns the bytes reserved.
func (r *Reservation) Size() int64 { return r.size }

// Resize changes the reservation, whatever the limit. Resize(0) releases it.
func (r *Reservation) Resize(size int64) {
	if delta := size - r.size; delta != 0 {
		r.account.add(delta)
		r.account.Own.add(delta)
		r.size = size
	}
}

// TryResize changes the reservation, unless it would grow past the limit.
func (r *Reservation) TryResize(size int64) bool {
	if size > r.size && r.account.Used()+size-r.size > r.account.Limit {
		return false
	}
	r.Resize(size)
	return true
}
