package plan

// Gate shows a stream the times of its rows, and passes on the rows that the
// stream lets through. No filter moves across it, so what it sees does not
// depend on the optimizer.
type Gate struct {
	Input Node
	ID    int
	Time  *Column
	// Kept are other columns of Input that must not be pruned.
	Kept []*Column
}

// Schema implements Node.
func (n *Gate) Schema() []*Column { return n.Input.Schema() }

// Inputs implements Node.
func (n *Gate) Inputs() []*Node { return []*Node{&n.Input} }

// Carry marks an Aggregate of a stream. It gives only the groups whose windows
// have closed, and keeps the others for the next batch. Their states are
// stored, so no rewrite may change its keys or calls.
type Carry struct {
	ID int
	// Part tells apart the groupings that DISTINCT calls are split into.
	Part int
	// Key is the index among Keys of the window's start.
	Key int
}

// Slice says that a stream reads a File only from Start, at which a row
// begins after Lines lines, and only up to its Size.
type Slice struct{ Start, Lines int64 }
