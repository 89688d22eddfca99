package excel

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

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
	parts   map[string]*zip.File // by name in lower case
	failure error                // of the source, as against the file's content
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
		a.failure = err
	}
	return n, err
}

func (a *archive) refuse(message string, args ...any) *diag.Diagnostic {
	return diag.DataErrorf(diag.Place{File: a.path}, message, args...)
}

// blame explains a failure to read a piece of the file, near a row if that is not 0.
func (a *archive) blame(piece string, row int64, err error) error {
	if a.failure != nil {
		return a.failure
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

// decode parses a small part into a struct.
func (a *archive) decode(name string, into any) error {
	part, size, err := a.open(name)
	if err != nil {
		return err
	} else if size > smallPartLimit {
		return a.refuse("the part %s is larger than the limit of %d MiB", diag.Quote(name), smallPartLimit>>20).WithFix("copy the sheet to a new workbook")
	}
	data, err := io.ReadAll(part)
	if err == nil {
		err = xml.Unmarshal(data, into)
	}
	if err != nil {
		return a.blame("the part "+diag.Quote(name), 0, err)
	}
	return nil
}

// tokens streams a large part. It keeps no stack of elements, and no token outgrows tokenLimit.
type tokens struct {
	part    io.Reader
	decoder *xml.Decoder
	unspent int // bytes read since the last token
	value   []byte
}

func (a *archive) stream(name string) (*tokens, error) {
	part, _, err := a.open(name)
	t := &tokens{part: part}
	t.decoder = xml.NewDecoder(bufio.NewReaderSize(t, 32<<10))
	return t, err
}

func (t *tokens) Read(b []byte) (int, error) {
	if t.unspent > tokenLimit {
		return 0, errLongText
	}
	n, err := t.part.Read(b)
	t.unspent += n
	return n, err
}

var errLongText = fmt.Errorf("a tag or a text is longer than the limit of %d MiB", tokenLimit>>20)

func (t *tokens) next() (xml.Token, error) {
	t.unspent = 0
	return t.decoder.RawToken()
}

// nextStart returns the next element with a name, or io.EOF at the end of the one that holds such.
func (t *tokens) nextStart(name, holder string) (xml.StartElement, error) {
	for {
		token, err := t.next()
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == name {
				return token, nil
			}
		case xml.EndElement:
			if token.Name.Local == holder {
				return xml.StartElement{}, io.EOF
			}
		case nil:
			return xml.StartElement{}, cutOff(err)
		}
	}
}

func cutOff(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// content reads to the end of a cell or a shared string, and returns its text,
// which is valid until the next call. Phonetic hints are left out.
func (t *tokens) content(holder string) (text []byte, formula bool, err error) {
	t.value = t.value[:0]
	for inText, inHint := false, false; len(t.value) <= tokenLimit; {
		token, err := t.next()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			inText, inHint, formula = name == "v" || name == "t", inHint || name == "rPh", formula || name == "f"
		case xml.CharData:
			if inText && !inHint {
				t.value = append(t.value, token...)
			}
		case xml.EndElement:
			if inText, inHint = false, inHint && token.Name.Local != "rPh"; token.Name.Local == holder {
				return t.value, formula, nil
			}
		case nil:
			return nil, false, cutOff(err)
		}
	}
	return nil, false, errLongText
}

// finish reads the rest of the part, so that its checksum is checked.
func (t *tokens) finish() error {
	_, err := io.Copy(io.Discard, t.part)
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name && attr.Name.Space == "" {
			return attr.Value
		}
	}
	return ""
}
