package server

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/storage"
)

const (
	// stall is how long a body, of a request or an answer, may make no progress.
	stall          = 2 * time.Minute
	transferBuffer = 256 << 10
	// inert is the policy of users' files. A browser that shows one all the same
	// runs no script in it, loads nothing for it, and gives it no origin.
	inert = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)

func rangeHeader() []parameter {
	return []parameter{{"Range", "Some of the bytes, which come with status 206."}}
}

func (s *Server) withFile(r *http.Request, clean string, use func(storage.File) error) error {
	file, err := s.Root.Open(r.Context(), clean)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// send answers with a user's file. It is always an attachment, which an img element shows all the same.
func send(w http.ResponseWriter, r *http.Request, file storage.File, kind media) error {
	info := file.Info()
	w.Header().Set("Content-Type", string(kind))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": info.Name}))
	w.Header().Set("Content-Security-Policy", inert)
	w.Header().Set("ETag", `"`+storage.VersionOf(file)+`"`)
	content := &leaving{SectionReader: io.NewSectionReader(file, 0, info.Size)}
	http.ServeContent(w, r, "", time.Time{}, content)
	return content.err
}

// leaving is a file on its way out. It keeps the error that ServeContent would drop.
type leaving struct {
	*io.SectionReader
	err error
}

func (l *leaving) Read(p []byte) (int, error) {
	n, err := l.SectionReader.Read(p)
	if err != nil && err != io.EOF {
		l.err = err
	}
	return n, err
}

// arriving is an upload's body, whose failures are the client's.
type arriving struct {
	body       io.Reader
	connection *http.ResponseController
}

func (a arriving) Read(p []byte) (int, error) {
	_ = a.connection.SetReadDeadline(time.Now().Add(stall)) // fails only on a connection that has closed
	n, err := a.body.Read(p)
	if err == io.EOF {
		_ = a.connection.SetReadDeadline(time.Time{}) // or a slow commit would be cancelled
	} else if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		err = api.Invalidf("the body did not arrive whole, so nothing was written")
	}
	return n, err
}
