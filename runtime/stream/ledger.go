package stream

import (
	"cmp"
	"encoding/hex"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/storage"
)

// fileKey is a file as one file set sees it.
type fileKey struct {
	Scan int    `json:"scan"`
	Path string `json:"path"`
}

func (k fileKey) compare(other fileKey) int {
	return cmp.Or(cmp.Compare(k.Scan, other.Scan), cmp.Compare(k.Path, other.Path))
}

// seenFile is how far a file has been read.
type seenFile struct {
	fileKey
	// Size, Modified and Created are as the stream last saw them. The times are Unix nanoseconds.
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	Created  int64 `json:"created"`
	Changed  int64 `json:"changed,omitempty"`
	// Fresh says that it is due another look: it could have been rewritten since with the same Modified, or Rest is not checked yet.
	Fresh bool `json:"fresh,omitempty"`
	// Offset is the bytes that were read, and Sample a checksum of the first and last of them:
	// sampleBytes at each end, or Head at the start if that is more.
	Offset int64  `json:"offset"`
	Head   int64  `json:"head,omitempty"`
	Sample uint32 `json:"sample"`
	// Rest is a checksum of the bytes from Head to Summed, and Checked the time at which they last had it.
	Rest    uint32 `json:"rest,omitempty"`
	Summed  int64  `json:"summed,omitempty"`
	Checked int64  `json:"checked,omitempty"`
	// Lines counts those before Counted, for messages about what is appended.
	Lines   int64 `json:"lines,omitempty"`
	Counted int64 `json:"counted,omitempty"`
	Gone    bool  `json:"gone,omitempty"`
	// Hex stands in a manifest for a Path that is not UTF-8, which JSON would change.
	Hex string `json:"hex,omitempty"`
}

func (f seenFile) head() int64 { return max(f.Head, sampleBytes) }

func (f seenFile) impossible() bool {
	return min(f.Offset, f.Head, f.Counted, f.Summed) < 0 || max(f.Counted, f.Summed) > f.Offset || f.Summed > 0 && f.Summed < f.Head
}

func (f seenFile) describes(info storage.Info) bool {
	return f.Size == info.Size && f.Modified == info.Modified.UnixNano()
}

// settles reports whether a listed file needs no look: it is as it was, and is read to its end.
func (f seenFile) settles(file plan.File) bool {
	unchanged := f.Modified == file.Modified.UnixNano() && (f.Changed == 0 || f.Changed == file.Changed)
	return !f.Gone && !f.Fresh && f.Offset == file.Size && f.Size == file.Size && (f.Offset == 0 || unchanged)
}

// pin holds the watermarks back for a file that is still being written: they
// go by the latest times from before its unread rows began to wait.
type pin struct {
	fileKey
	Latest []int64 `json:"latest"`
}

// ledger is what a stream knows of its files.
type ledger struct {
	seen map[fileKey]seenFile
	// unsaved have changed since the last commit, without any rows being read.
	unsaved map[fileKey]bool
	// waiting are those that had unread bytes at the last look.
	waiting map[fileKey]*visit
	// failures are the files that could not be read, maybe because they are not finished.
	failures map[fileKey]failure
}

// failure is an error in a file as it then was.
type failure struct {
	size, modified int64
	text           string
	since          time.Time // when it first gave that text
}

func newLedger() *ledger {
	return &ledger{seen: map[fileKey]seenFile{}, unsaved: map[fileKey]bool{}, waiting: map[fileKey]*visit{}, failures: map[fileKey]failure{}}
}

func (l *ledger) enter(files []seenFile) {
	if len(l.seen) == 0 {
		l.seen = make(map[fileKey]seenFile, len(files))
	}
	for _, file := range files {
		if path, err := hex.DecodeString(file.Hex); err == nil && len(path) > 0 {
			file.Path, file.Hex = string(path), ""
		}
		l.seen[file.fileKey] = file
	}
}

// list returns the entries for a manifest: the changes, and all others or only the unsaved ones.
func (l *ledger) list(changes []seenFile, all bool) []seenFile {
	changed := map[fileKey]bool{}
	for _, file := range changes {
		if _, known := l.seen[file.fileKey]; known {
			changed[file.fileKey] = true
		}
	}
	var entries []seenFile
	for key, file := range l.seen {
		if (all || l.unsaved[key]) && !changed[key] {
			entries = append(entries, file)
		}
	}
	slices.SortFunc(entries, func(a, b seenFile) int { return a.compare(b.fileKey) })
	entries = append(entries, changes...)
	for i, file := range entries {
		if !utf8.ValidString(file.Path) {
			entries[i].Hex = hex.EncodeToString([]byte(file.Path))
		}
	}
	return entries
}
