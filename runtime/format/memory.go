package format

import (
	"math"

	"github.com/usql/usql/runtime/internal/memory"
)

// Memory is a format's share of the run's memory, and the disk for what does
// not fit. It is safe for many threads. The zero Memory has no limit.
type Memory struct{ account *memory.Account }

// Reservation is memory that one thread holds. TryResize asks for a new size,
// and a refusal means spill; Resize takes it anyway. Resize(0) gives all back.
type Reservation = memory.Reservation

// SpillFile is a private file. One thread at a time calls Append, any may
// Read what was appended, and Close deletes it.
type SpillFile = memory.File

// MemoryOf is how the engine shows an operator's account to a format.
func MemoryOf(account *memory.Account) Memory { return Memory{account} }

// Reserve returns an empty reservation.
func (m Memory) Reserve() Reservation { return m.orUnlimited().Reserve() }

// Threads is how many threads share the memory, which a format's own work should not exceed.
func (m Memory) Threads() int { return m.orUnlimited().Threads }

// NewSpillFile creates a file in the run's spill folder.
func (m Memory) NewSpillFile() (*SpillFile, error) { return m.orUnlimited().NewFile() }

func (m Memory) orUnlimited() *memory.Account {
	if m.account == nil {
		return &memory.Account{Budget: &memory.Budget{Limit: math.MaxInt64, Threads: 1}}
	}
	return m.account
}
