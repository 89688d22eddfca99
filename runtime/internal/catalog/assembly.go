package catalog

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/storage"
)

// assemblyFile is the stored form of a model.AssemblyFile.
type assemblyFile struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

func (r *record) assemblyFiles() (files []model.AssemblyFile, err error) {
	for _, file := range r.Files {
		if err := expect(within(file.Path, data), file.Path, "the path of an assembly's file"); err != nil {
			return nil, err
		}
		files = append(files, model.AssemblyFile{Name: file.Name, Path: folder + file.Path, Size: file.Bytes, SHA256: file.SHA256})
	}
	return files, nil
}

// addAssembly stores the files of a new assembly. One is never altered.
func (c *commit) addAssembly(r *record, assembly *model.Object) {
	for _, file := range assembly.Files {
		path := data + assembly.ID.String() + "/" + rand.Text() + ".bin"
		r.Files = append(r.Files, assemblyFile{file.Name, path, file.Size, file.SHA256})
		c.added = append(c.added, storage.StateFile{Path: folder + path, Data: file.Data})
	}
}

// Read implements catalog.Reader.
func (s *Snapshot) Read(stored model.AssemblyFile) ([]byte, error) {
	file, err := s.state.Open(s.ctx, stored.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.gone(strings.TrimPrefix(stored.Path, folder))
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := readTail(file, stored.Path, stored.Size)
	if sum := sha256.Sum256(content); err == nil && hex.EncodeToString(sum[:]) != stored.SHA256 {
		return nil, damaged(stored.Path, "does not match its checksum")
	}
	return content, err
}
