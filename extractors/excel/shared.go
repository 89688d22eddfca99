package excel

import (
	"errors"
	"io"

	"github.com/usql/usql/lang/value/wtf8"
)

// sharedStrings are read only as far as cells have asked for them.
type sharedStrings struct {
	source *tags // nil if there are none
	pages  []*stringPage
	count  int
	size   int // the memory that they take
}

const stringsInPage = 256

// stringPage holds a few strings, so that a large table is never copied to grow.
type stringPage struct {
	text []byte
	ends [stringsInPage + 1]uint32
}

var errNoSuchString = errors.New("a cell refers to a shared string that is not there")

func (s *sharedStrings) get(i int) (string, error) {
	for s.source != nil && s.count <= i {
		if err := s.readNext(); err == io.EOF {
			return "", errNoSuchString
		} else if err != nil {
			return "", err
		}
	}
	if i < 0 || i >= s.count {
		return "", errNoSuchString
	}
	page := s.pages[i/stringsInPage]
	return wtf8.View(page.text[page.ends[i%stringsInPage]:page.ends[i%stringsInPage+1]]), nil
}

func (s *sharedStrings) readNext() error {
	if err := s.source.nextStart("si", "sst"); err != nil {
		return err
	}
	text, _, err := s.source.content()
	if err != nil {
		return err
	}
	if s.count%stringsInPage == 0 {
		s.pages, s.size = append(s.pages, &stringPage{}), s.size+4*stringsInPage
	}
	page := s.pages[len(s.pages)-1]
	s.size -= cap(page.text)
	page.text = appendUnescaped(page.text, text)
	page.ends[s.count%stringsInPage+1] = uint32(len(page.text))
	if s.count, s.size = s.count+1, s.size+cap(page.text); s.size > stringsLimit {
		return errors.New("the shared strings take more than the limit of 1 GiB")
	}
	return nil
}
