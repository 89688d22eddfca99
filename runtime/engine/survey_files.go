package engine

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
)

// unmounted starts the clean form of a path that needs a mount. No real one has it.
const unmounted = "\x00"

// unmountedFiles notes each store or drive that no mount maps, and shows it as empty.
type unmountedFiles struct {
	bind.Files
	note func(*diag.Lack) bool
}

func (f unmountedFiles) Clean(path string) (string, error) {
	clean, err := f.Files.Clean(path)
	if err == nil {
		return clean, nil
	}
	// It does not match a URL with a password, which must not be shown.
	place := regexp.MustCompile(`^([A-Za-z][-+.\w]+://(?:[^/\\:@?{]*@)?[^/\\@?{]*|[A-Za-z]:)(?:[/\\{]|$)`).FindStringSubmatch(path)
	if place == nil || strings.Contains(path, "?") {
		return "", err
	}
	f.note(&diag.Lack{Need: diag.NeedMount, Name: place[1], Err: err})
	return unmounted + strings.ReplaceAll(path, `\`, "/"), nil
}

func (f unmountedFiles) Stat(path string) (*bind.FileInfo, error) {
	if strings.HasPrefix(path, unmounted) {
		return nil, nil
	}
	return f.Files.Stat(path)
}

// notePaths notes what a plan writes, and the file sets whose folder is missing.
func (s *surveyed) notePaths(script *plan.Script, files bind.Files) {
	var pending []plan.Node
	for _, output := range script.Outputs {
		s.writes, pending = append(s.writes, spelledPath(output.Path)), append(pending, output.Input)
	}
	for _, rowset := range script.Rowsets() {
		pending = append(pending, rowset.Input)
	}
	for i := 0; i < len(pending); i++ {
		for _, input := range pending[i].Inputs() {
			pending = append(pending, *input)
		}
		if extract, ok := pending[i].(*plan.Extract); ok && extract.Stored == nil && !extract.Extractor.Remote {
			for _, path := range extract.Paths {
				s.noteFileSet(path, files)
			}
		}
	}
}

func (s *surveyed) noteFileSet(path plan.Path, files bind.Files) {
	spelled := spelledPath(path)
	fixed, _, isSet := strings.Cut(spelled, anyText)
	folder := strings.Trim(fixed[:strings.LastIndexByte(fixed, '/')+1], "/")
	if !isSet || folder == "" {
		return
	}
	if info, err := files.Stat(folder); info == nil && err == nil {
		s.note(&diag.Lack{Need: diag.NeedFile, Name: spelled, Err: diag.Errorf(path.At, "the folder of the file set %s does not exist", diag.Quote(path.Text))})
	}
}

const anyText = "{*}"

// spelledPath returns a path as a Lack names it, with anyText for each pattern.
func spelledPath(path plan.Path) string {
	spelled := "/"
	for _, part := range path.Parts {
		if part.Literal != "" || !strings.HasSuffix(spelled, anyText) {
			spelled += cmp.Or(part.Literal, anyText)
		}
	}
	return spelled
}

// overlap reports whether one of two results of spelledPath covers the other.
func overlap(a, b string) bool {
	covers := func(pattern, path string) bool {
		if !strings.Contains(pattern, anyText) {
			return pattern == path
		}
		matched, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), regexp.QuoteMeta(anyText), "[^/]*")+"$", path)
		return matched
	}
	return covers(a, b) || covers(b, a)
}
