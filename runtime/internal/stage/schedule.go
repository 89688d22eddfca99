package stage

// maxFed caps the sinks that take rows at once, as each holds buffers and maybe a file.
const maxFed = 32

// scheduler orders stages, and decides which readers of a shared rowset take
// its rows in the one pass that makes them.
type scheduler struct {
	graph   Graph
	readers map[*Stage][]*Stage
	placed  map[*Stage]bool
	// pending are the shares whose readers are being chosen, so have yet to run.
	pending map[*Stage]bool
}

func schedule(stages, writes []*Stage) *Graph {
	s := &scheduler{readers: map[*Stage][]*Stage{}, placed: map[*Stage]bool{}, pending: map[*Stage]bool{}}
	for _, stage := range stages {
		for _, need := range stage.Needs {
			s.readers[need] = append(s.readers[need], stage)
		}
	}
	for _, write := range writes {
		s.place(write)
	}
	return &s.graph
}

func (s *scheduler) place(stage *Stage) {
	for _, need := range stage.Needs {
		if !s.placed[stage] { // placing a need may have made it fed
			s.place(need)
		}
	}
	if s.placed[stage] {
		return
	}
	room := maxFed
	s.feed(stage, &room)
	s.add(stage)
}

// feed attaches to a share each reader that can be ready before the share runs.
func (s *scheduler) feed(share *Stage, room *int) {
	if share.Sink.Kind != Share {
		return
	}
	s.pending[share] = true
	for _, reader := range s.readers[share] {
		if *room == 0 || !s.canFeed(share, reader) {
			share.Spools = true
			continue
		}
		for _, build := range reader.Needs[1:] {
			s.place(build)
		}
		*room--
		reader.Fed, share.Feeds = true, append(share.Feeds, reader)
		s.feed(reader, room)
	}
}

func (s *scheduler) add(stage *Stage) {
	delete(s.pending, stage)
	s.placed[stage] = true
	s.graph.Stages = append(s.graph.Stages, stage)
	stage.ID = len(s.graph.Stages)
	for _, fed := range stage.Feeds {
		s.add(fed)
	}
}

// canFeed wants a reader whose first input is the share, and whose other
// inputs are its own joins. A union's later branches must wait their turn,
// and so must a reader that needs the rows in order.
func (s *scheduler) canFeed(share, reader *Stage) bool {
	if reader.Inputs[0].From != share || reader.Inputs[0].Stateful() {
		return false
	}
	seen := map[*Stage]bool{}
	for _, input := range reader.Inputs[1:] {
		if input.From == nil || input.From.Sink.Kind != Build || s.waits(input.From, seen) {
			return false
		}
	}
	return true
}

// waits reports whether a stage needs a pending share.
func (s *scheduler) waits(stage *Stage, seen map[*Stage]bool) bool {
	if s.pending[stage] {
		return true
	}
	if s.placed[stage] || seen[stage] {
		return false
	}
	seen[stage] = true
	for _, need := range stage.Needs {
		if s.waits(need, seen) {
			return true
		}
	}
	return false
}
