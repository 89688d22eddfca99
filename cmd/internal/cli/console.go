package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

// quickWork ends before a progress bar would help.
const quickWork = 500 * time.Millisecond

// console shares standard error between warnings and a progress bar.
type console struct {
	to       io.Writer
	terminal bool
	start    time.Time

	mutex  sync.Mutex
	drawn  int // the width of the bar on the screen
	closed bool
}

func newConsole(to io.Writer) *console {
	file, ok := to.(*os.File)
	return &console{to: to, start: time.Now(), terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (c *console) warn(warning *diag.Diagnostic) { c.say(warning.Error()) }

// say prints some lines in place of the bar.
func (c *console) say(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
	fmt.Fprintln(c.to, text)
}

func (c *console) progress(p engine.Progress) {
	c.draw(func(elapsed time.Duration) string { return progressLine(p, elapsed) })
}

func (c *console) draw(text func(elapsed time.Duration) string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	elapsed := time.Since(c.start)
	if c.closed || elapsed < quickWork {
		return
	}
	line := fmt.Sprintf("%-*s", c.drawn, text(elapsed))
	// A line that wraps cannot be drawn over.
	if width, _, err := term.GetSize(int(c.to.(*os.File).Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	c.drawn = len(line)
	fmt.Fprint(c.to, "\r", line)
}

func progressLine(p engine.Progress, elapsed time.Duration) string {
	return fmt.Sprintf("%s read  stage %d/%d  %s in, %s out  %.0f s", bar(p.Read.Bytes, p.InputBytes),
		p.Stage, p.Stages, diag.Count(p.Read.Rows, "row"), size(p.Written.Bytes), elapsed.Seconds())
}

func bar(done, total int64) string {
	const width = 20
	percent := int(min(100, 100*done/max(1, total)))
	return fmt.Sprintf("[%-*s] %3d%%", width, strings.Repeat("=", percent*width/100), percent)
}

// close takes the bar off the screen for good.
func (c *console) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
	c.closed = true
}

func (c *console) erase() {
	if c.drawn > 0 {
		fmt.Fprintf(c.to, "\r%*s\r", c.drawn, "")
		c.drawn = 0
	}
}

// printable keeps the control characters of a name that came from data off the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
