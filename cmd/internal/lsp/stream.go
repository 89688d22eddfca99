package lsp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"github.com/sourcegraph/jsonrpc2"
)

// stream is a jsonrpc2.ObjectStream that outlives a malformed message. The
// library's own ends the connection at one, and drops the answers that are due.
type stream struct {
	jsonrpc2.ObjectStream // for writing
	in                    *bufio.Reader
	finish                func() // is called before the end of the input is told
}

type output struct {
	io.Reader
	io.Writer
}

func (output) Close() error { return nil }

func newStream(in io.Reader, out io.Writer, finish func()) stream {
	return stream{jsonrpc2.NewBufferedStream(output{Writer: out}, jsonrpc2.VSCodeObjectCodec{}), bufio.NewReader(in), finish}
}

// ReadObject reads the next message that is well formed, and refuses those before it.
func (s stream) ReadObject(message any) error {
	for {
		body, err := s.body()
		if err != nil {
			s.finish()
			return err
		}
		if err = json.Unmarshal(body, message); err == nil {
			return nil
		}
		refused := &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: err.Error()}
		if !json.Valid(body) {
			refused.Code = jsonrpc2.CodeParseError
		}
		var request struct{ ID json.RawMessage }
		_ = json.Unmarshal(body, &request) // else the ID is null
		if err := s.ObjectStream.WriteObject(object{"jsonrpc": "2.0", "id": request.ID, "error": refused}); err != nil {
			return err
		}
	}
}

// WriteObject gives an answer's ID its sign back. The library reads IDs as int64, but writes them as uint64.
func (s stream) WriteObject(message any) error {
	body, err := json.Marshal(message)
	var fields map[string]json.RawMessage
	if err = cmp.Or(err, json.Unmarshal(body, &fields)); err != nil {
		return err
	}
	if id, err := strconv.ParseUint(string(fields["id"]), 10, 64); err == nil && int64(id) < 0 {
		fields["id"] = strconv.AppendInt(nil, int64(id), 10)
		return s.ObjectStream.WriteObject(fields)
	}
	return s.ObjectStream.WriteObject(json.RawMessage(body))
}

// requestID is an ID among a message's parameters, read as the library reads a request's own.
type requestID struct{ jsonrpc2.ID }

func (id *requestID) UnmarshalJSON(data []byte) error {
	if number, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		id.Num = uint64(number)
		return nil
	}
	return id.ID.UnmarshalJSON(data)
}

func (s stream) body() ([]byte, error) {
	header, err := textproto.NewReader(s.in).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("a message has no valid Content-Length: %w", err)
	}
	var body bytes.Buffer // it grows by what comes, whatever is announced
	_, err = io.CopyN(&body, s.in, int64(length))
	return body.Bytes(), err
}
