package trigger

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// maxFiles is the most files that a pattern may match.
const maxFiles = 100_000

// File is a file that matches a pattern.
type File struct {
	Path string // as a script would write it
	storage.Info
}

// Match lists the files whose path matches a pattern, in which each name may
// have *, ? and [a-z]. As in a shell, those do not match a dot at the start of
// a name, which is how many tools hide a file until it is whole.
func Match(ctx context.Context, root *storage.Root, pattern string) ([]File, error) {
	clean, err := root.Clean(pattern)
	if err != nil {
		return nil, err
	}
	if _, err := path.Match(clean, ""); err != nil || strings.ContainsAny(clean, "{}") || strings.Contains(clean, "**") {
		return nil, diag.Errorf(diag.Span{}, "%s is not a pattern of files", diag.Quote(pattern)).WithFix("use *, ? and [a-z] within names, as in /In/*/sales-*.csv")
	}
	fixed := clean
	if wild := strings.IndexAny(clean, "*?["); wild >= 0 {
		fixed = clean[:wild]
	}
	top := strings.LastIndex(fixed, "/") + 1
	m := &matcher{ctx: ctx, root: root}
	err = m.search(clean[:top], strings.Split(clean[top:], "/"))
	return m.found, err
}

type matcher struct {
	ctx   context.Context
	root  *storage.Root
	found []File
}

// search looks in a folder, whose path is empty or ends in a slash.
func (m *matcher) search(folder string, names []string) error {
	entries, err := m.root.List(m.ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		matches, _ := path.Match(names[0], entry.Name) // the pattern has been checked
		switch last := len(names) == 1; {
		case err != nil:
			return err
		case !matches || entry.Folder == last || entry.Name[0] == '.' && names[0][0] != '.':
		case !last:
			err = m.search(folder+entry.Name+"/", names[1:])
		case len(m.found) == maxFiles:
			return diag.Errorf(diag.Span{}, "the pattern matches more than %d files", maxFiles).WithFix("move away those that are done")
		default:
			m.found = append(m.found, File{storage.Spell(folder + entry.Name), entry})
		}
	}
	return err
}
