package diag

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is a script's name and its text in UTF-8.
type Source struct {
	Name string
	Text string
	// Above counts the lines that come before Text, if that is a part of a script.
	Above int
	// Caller is the call for which Text, the definition of a view or a routine, is compiled.
	Caller Span

	index sync.Once
	lines []int // the offset at which each line starts
}

// Position returns the line and column of a byte offset. Both count from 1,
// and the column counts characters.
func (s *Source) Position(offset int) (line, column int) {
	offset = min(offset, len(s.Text))
	line, exact := slices.BinarySearch(s.lineStarts(), offset)
	if exact {
		line++
	}
	return s.Above + line, utf8.RuneCountInString(s.Text[s.lines[line-1]:offset]) + 1
}

// LineStart returns the offset at which a line starts. A line past the last starts at the end.
func (s *Source) LineStart(line int) int {
	if starts := s.lineStarts(); line-s.Above <= len(starts) {
		return starts[max(1, line-s.Above)-1]
	}
	return len(s.Text)
}

// Line returns a line's text, without its line end.
func (s *Source) Line(line int) string {
	text := s.Text[s.LineStart(line):]
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

func (s *Source) lineStarts() []int {
	s.index.Do(func() {
		s.lines = []int{0}
		for i := range len(s.Text) {
			if c := s.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(s.Text[i+1:], "\n") {
				s.lines = append(s.lines, i+1)
			}
		}
	})
	return s.lines
}

// Span is the bytes [Start, End) of a script. The zero Span is nowhere.
type Span struct {
	Source     *Source
	Start, End int
}

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Source, s.Start, last.End} }

// Outermost returns the call in the script itself that s is compiled for, or else s.
func (s Span) Outermost() Span {
	for s.Source != nil && s.Source.Caller.Source != nil {
		s = s.Source.Caller
	}
	return s
}

// Text returns what the script says there.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Place is a physical line of a data file, from 1. Line is 0 when the whole
// file is meant, and the zero Place is nowhere.
type Place struct {
	File string
	Line int64
}
