package stretch

// These methods serve a format.Seeker. Each is told the size of a stretch, and no stretch is open.

// Count returns the number of stretches, or 0 if the file is a stream.
func (c *Cutter[P]) Count(size int) int64 {
	if c.stream != nil {
		return 0
	}
	return (c.in.Size - c.start + int64(size) - 1) / int64(size)
}

// Passed returns the number of stretches before the next.
func (c *Cutter[P]) Passed(size int) int64 {
	return (c.offset - c.start + int64(size) - 1) / int64(size)
}

// Progress returns what the next stretch will await. One must have been read, and not the last.
func (c *Cutter[P]) Progress() *P {
	progress := <-c.relay
	c.relay <- progress
	return progress
}

// Resume makes a stretch the next one, and has it await progress. It first
// fills tail with the text before that stretch.
func (c *Cutter[P]) Resume(stretch int64, size int, progress *P, tail []byte) error {
	c.offset, c.relay = c.start+stretch*int64(size), make(chan *P, 1)
	c.relay <- progress
	before := Stretch[P]{Size: len(tail), in: c.in, unread: tail, offset: c.offset - int64(len(tail))}
	return before.Fetch()
}
