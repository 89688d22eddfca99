package storage

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// fold gives one spelling, with a slash at each end, to the paths that some file system takes for the same.
func fold(clean string) string {
	folded := "/"
	for name := range strings.SplitSeq(norm.NFD.String(clean), "/") {
		name, _, _ = strings.Cut(name, ":") // on Windows, a stream of that file
		folded += strings.ToUpper(strings.TrimRight(name, ". ")) + "/"
	}
	return folded
}

// checkTwins refuses a file that would replace another of the same commit, as
// east.csv would East.csv where letter case is ignored. It asks the file system
// itself, by making each name of such a family in one folder of the stage.
func (s *diskStaging) checkTwins(file *stagedFile) error {
	key := fold(file.To)
	kin, known := s.alike[key]
	if !known {
		s.alike[key] = &family{first: file.To}
		return nil
	}
	if kin.probes == "" {
		kin.probes = file.From + ".twins"
		if err := s.probe(kin.probes, kin.first); err != nil {
			return writeError(file.To, err)
		}
	}
	err := s.probe(kin.probes, file.To)
	if errors.Is(err, fs.ErrExist) && file.To != kin.first {
		return refuse(file.To, "names the same file as another output here, such as "+kin.first).
			WithFix("this file system ignores letter case, the form of accents or last dots; make the names alike, as with ToLower(), or more different")
	}
	if errors.Is(err, fs.ErrExist) {
		return nil // the same name again, after the first was left out
	}
	return writeError(file.To, err)
}

// family is the targets that fold spells alike.
type family struct {
	first  string
	probes string // the folder in which they are tried, once there are two
}

// probe makes an empty file at a path in a folder, and fails if there is one.
func (s *diskStaging) probe(folder, name string) error {
	for next := range strings.SplitSeq(name, "/") {
		if err := s.mkdir(folder, 0o700); err != nil {
			return err
		}
		folder = path.Join(folder, next)
	}
	file, err := s.change.OpenFile(folder, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
