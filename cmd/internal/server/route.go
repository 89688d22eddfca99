package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"strconv"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/lang/diag"
)

// maxBody bounds a request's body, unless its route says otherwise.
const maxBody = 8 << 20

// route is an endpoint, and its part of the OpenAPI document.
type route struct {
	method, path string // as in a pattern of http.ServeMux
	role         api.Role
	// id and summary name and describe it. A route with no id, such as a page, is not in the document.
	id, summary string
	query       []parameter
	headers     []parameter
	// request and response are a value of the body's JSON type, or a media, or nil if there is no body.
	request, response any
	status            int   // of a success; 0 is 200, or 204 with no response
	maxBody           int64 // 0 is maxBody
	handle            handler
}

// handler returns the JSON of a success, or nil if there is none or it has
// written the answer itself. See describe for what becomes of an error.
type handler = func(w http.ResponseWriter, r *http.Request) (any, error)

// taking adapts a handler that takes the JSON of a request.
func taking[T any](handle func(*http.Request, T) (any, error)) handler {
	return func(_ http.ResponseWriter, r *http.Request) (any, error) {
		body, err := decode[T](r)
		if err != nil {
			return nil, err
		}
		return handle(r, body)
	}
}

// parameter is an optional query parameter or header.
type parameter struct{ name, doc string }

// media is the type of a body that is not JSON.
type media string

func (r *route) success() int {
	if r.response == nil {
		return cmp.Or(r.status, http.StatusNoContent)
	}
	return cmp.Or(r.status, http.StatusOK)
}

type callerKey struct{}

// caller returns the token of a request whose route needs a role.
func caller(r *http.Request) api.Token {
	token, _ := r.Context().Value(callerKey{}).(api.Token)
	return token
}

// decode reads a request's JSON. An empty body is the zero value.
func decode[T any](r *http.Request) (value T, err error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" && r.ContentLength != 0 {
		return value, api.Errorf(http.StatusUnsupportedMediaType, "send JSON, with the header Content-Type: application/json")
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil {
		if _, end := decoder.Token(); end != io.EOF {
			err = errors.New("more follows the first value")
		}
	}
	if err != nil && err != io.EOF {
		return value, api.Invalidf("the body is not the JSON that this endpoint takes: %v", err)
	}
	return value, nil
}

// number reads a query parameter that lies between 1 and most.
func number(r *http.Request, name string, byDefault, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return byDefault, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, api.Invalidf("%s is %s; give a number from 1 to %d", name, diag.Quote(text), most)
	}
	return n, nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
}

// describe turns an error into an answer. An *api.Error is sent as it is, a
// missing file is 404, and another diagnostic 422. The text of any other error
// stays in the server's log.
func describe(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return api.Errorf(http.StatusRequestEntityTooLarge, "the body is larger than this endpoint's limit of %d bytes", tooLarge.Limit)
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		answer := &api.Error{Status: http.StatusUnprocessableEntity, Message: d.Message, Diagnostics: []api.Diagnostic{api.DiagnosticOf(d)}}
		if errors.Is(err, fs.ErrNotExist) {
			answer.Status = http.StatusNotFound
		}
		return answer
	}
	if errors.Is(err, context.Canceled) {
		return api.Errorf(http.StatusServiceUnavailable, "the request was cut short; try again")
	}
	return api.Errorf(http.StatusInternalServerError, "the server failed; its log says why")
}
