package shell

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeflective/readline"
)

const maxHistory = 10_000 // inputs

// openHistory opens the file of earlier inputs, which only its owner can read, since they may hold secrets.
func openHistory() (readline.History, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "usql", "history")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(file.Close(), os.Chmod(path, 0o600), trimHistory(path)); err != nil {
		return nil, err
	}
	return readline.NewHistoryFromFile(path)
}

// trimHistory drops the oldest inputs, and any so long that the editor would stop reading there.
func trimHistory(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(text)), func(line []byte) bool { return len(line) >= bufio.MaxScanTokenSize })
	if kept := bytes.Join(lines[max(0, len(lines)-maxHistory):], nil); len(kept) < len(text) {
		return os.WriteFile(path, kept, 0o600)
	}
	return nil
}

// remember adds an input that the editor has not, as it stops adding at the history-size of ~/.inputrc.
func remember(history readline.History, text string) {
	if last, _ := history.GetLine(history.Len() - 1); strings.TrimSpace(text) != "" && strings.TrimSpace(text) != strings.TrimSpace(last) {
		_, _ = history.Write(text) // a failure must not stop the input from running
	}
}
