package excel

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/flate"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
)

// The limits, in bytes.
const (
	smallPartLimit = 32 << 20  // for a part that is parsed whole; a larger one must also keep to mostInflation
	mostInflation  = 200       // real sheets unpack to about ten times their size
	tokenLimit     = 4 << 20   // a tag or a text; a cell's text takes far less
	stringsLimit   = 1 << 30   // for the shared strings
	largeSheet     = 1 << 20   // worth unpacking on a second thread
	packedLimit    = 256 << 20 // for a workbook that is itself compressed, and so held in memory
)

// The first bytes of a workbook, and of an .xls or encrypted one.
const (
	Magic    = "PK\x03\x04"
	OldMagic = "\xd0\xcf\x11\xe0"
)

// archive is the zip file of a workbook's parts.
type archive struct {
	path    string
	at      io.ReaderAt
	size    int64
	parts   map[string]*zip.File  // by name in lower case
	failure atomic.Pointer[error] // of the source, as against the file's content
}

func openArchive(in *format.Input) (*archive, error) {
	a := &archive{path: in.Path, at: in.At, size: in.Size, parts: map[string]*zip.File{}}
	if in.At == nil {
		data, err := io.ReadAll(io.LimitReader(in.Stream, packedLimit+1))
		if err != nil {
			return nil, err
		} else if len(data) > packedLimit {
			return nil, a.refuse("a compressed workbook may unpack to %d MiB at most", packedLimit>>20).WithFix("unpack it first")
		}
		a.at, a.size = bytes.NewReader(data), int64(len(data))
	}
	head := make([]byte, len(Magic))
	if _, err := a.ReadAt(head, 0); err != nil && err != io.EOF {
		return nil, err
	} else if string(head) == OldMagic {
		return nil, a.refuse("this is an .xls workbook, or one with a password").WithFix("save it as .xlsx, without a password")
	} else if string(head) != Magic {
		return nil, a.refuse("this is not an .xlsx workbook").WithFix("usql preview shows what it is, and how to read it")
	}
	directory, err := zip.NewReader(a, a.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no part is written anywhere
		return nil, a.blame("the zip directory at the end of the file", 0, err)
	}
	directory.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, file := range directory.File {
		a.parts[partKey(file.Name)] = file
	}
	return a, nil
}

func partKey(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func (a *archive) ReadAt(b []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	n, err := a.at.ReadAt(b, offset)
	if err != nil && err != io.EOF {
		a.failure.Store(&err)
	}
	return n, err
}

func (a *archive) refuse(message string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: a.path}, message, args...)
}

// blame explains a failure to read a piece of the file, near a row if that is not 0.
func (a *archive) blame(piece string, row int64, err error) error {
	if failure := a.failure.Load(); failure != nil {
		return *failure
	} else if _, explained := errors.AsType[*diag.Diagnostic](err); explained {
		return err
	} else if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return diag.DataErrorf(diag.Place{File: a.path, Line: row}, "%s cannot be read: %.200v", piece, err).
		WithFix("the file is corrupt or truncated; copy or save it again")
}

// open starts to unpack a part. The zip reader fails if it outgrows the size that it declares.
func (a *archive) open(name string) (io.Reader, uint64, error) {
	file := a.parts[partKey(name)]
	if file == nil {
		return nil, 0, a.refuse("the part %s is missing", diag.Quote(name)).WithFix("this is no whole .xlsx workbook; save it as one")
	}
	size, packed := file.UncompressedSize64, min(file.CompressedSize64, uint64(a.size))
	if size > smallPartLimit && size/mostInflation > packed {
		return nil, 0, a.refuse("the part %s unpacks from %d to %d bytes, which looks like a zip bomb", diag.Quote(file.Name), packed, size).
			WithFix("if you trust the workbook, save the sheet as CSV")
	}
	part, err := file.Open()
	if err != nil {
		return nil, 0, a.blame("the part "+diag.Quote(name), 0, err)
	}
	return part, size, nil
}

// walk visits each element of a small part.
func (a *archive) walk(name string, visit func(t *tags, parent, name string)) error {
	part, size, err := a.open(name)
	if err != nil {
		return err
	} else if size > smallPartLimit {
		return a.refuse("the part %s is larger than the limit of %d MiB", diag.Quote(name), smallPartLimit>>20).WithFix("copy the sheet to a new workbook")
	}
	t := newTags(part)
	if err := t.walk(func(parent, name string) { visit(t, parent, name) }); err != nil {
		return a.blame("the part "+diag.Quote(name), 0, err)
	}
	return nil
}
