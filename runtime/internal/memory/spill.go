package memory

import (
	"cmp"
	"fmt"
	"os"
)

// File is a private spill file. One thread appends to it; any may then read it.
type File struct {
	file   *os.File
	budget *Budget
	size   int64
	named  bool
}

// NewFile creates a spill file. Where the system allows, the file loses its
// name at once, so that not even a killed run leaves it behind.
func (b *Budget) NewFile() (*File, error) {
	file, err := os.CreateTemp(b.SpillFolder, "usql-spill-")
	if err != nil {
		return nil, b.spillError(err)
	}
	return &File{file: file, budget: b, named: os.Remove(file.Name()) != nil}, nil
}

func (b *Budget) spillError(err error) error {
	return fmt.Errorf("cannot spill to %s: %w\n  fix: free space there, point TMPDIR at a larger disk, or raise --memory-limit",
		cmp.Or(b.SpillFolder, os.TempDir()), err)
}

// Size returns the bytes appended so far.
func (f *File) Size() int64 { return f.size }

// Append adds bytes at the end.
func (f *File) Append(bytes []byte) error {
	if _, err := f.file.Write(bytes); err != nil {
		return f.budget.spillError(err)
	}
	f.size += int64(len(bytes))
	f.budget.spilled.Add(int64(len(bytes)))
	return nil
}

// Read fills dst from an offset.
func (f *File) Read(dst []byte, offset int64) error {
	if _, err := f.file.ReadAt(dst, offset); err != nil {
		return fmt.Errorf("cannot read a spill file: %w", err)
	}
	return nil
}

// Close deletes the file. Its content is no longer wanted, so nothing here can fail the run.
func (f *File) Close() {
	_ = f.file.Close()
	if f.named {
		_ = os.Remove(f.file.Name())
	}
}
