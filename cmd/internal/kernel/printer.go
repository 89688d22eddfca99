package kernel

import (
	"sync"
	"unicode/utf8"
)

// maxPrinted is how much of what a cell's user code prints is shown. The socket queues it without limit.
const maxPrinted = 8 << 20

// printer passes on what user code prints, from many threads, in whole characters.
type printer struct {
	show func(text string)

	mutex   sync.Mutex
	pending []byte // the start of a character
	size    int
}

func (p *printer) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.size > maxPrinted {
		return len(data), nil
	}
	if p.size += len(data); p.size > maxPrinted {
		p.show("\nWhat this cell prints beyond 8 MiB is not shown.\n")
		return len(data), nil
	}
	text := append(p.pending, data...)
	end := len(text)
	for at := max(0, end-utf8.UTFMax+1); at < end; at++ {
		if !utf8.FullRune(text[at:]) {
			end = at
		}
	}
	p.pending = text[end:]
	p.show(string(text[:end]))
	return len(data), nil
}
