package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/lang/diag"
)

// router takes each request through the checks that all routes share.
type router struct {
	mux      *http.ServeMux
	hosts    []string
	log      *slog.Logger
	identify func(*http.Request) (api.Token, error)
	// served is told of each answer, by the pattern of its route.
	served func(pattern string, status int, elapsed time.Duration)
}

func (rt *router) add(routes []route) {
	rt.mux = http.NewServeMux()
	for _, route := range routes {
		rt.mux.HandleFunc(route.method+" "+route.path, func(w http.ResponseWriter, r *http.Request) {
			answer := w.(*answer)
			answer.pattern = r.Pattern
			answer.err = diag.Recover(func() error { return rt.call(&route, answer, r) })
		})
	}
}

// ServeHTTP answers a request, and logs it without its query, which may hold a link's signature.
func (rt *router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, answer := time.Now(), &answer{ResponseWriter: w}
	protect(w.Header())
	if r.ContentLength != 0 { // net/http waits for the body even of a request that is refused
		_ = http.NewResponseController(w).SetReadDeadline(start.Add(stall)) // fails only on a connection that has closed
	}
	if answer.err = rt.admit(r); answer.err == nil {
		rt.dispatch(answer, r)
	}
	begun := answer.status != 0
	if answer.err != nil && !begun {
		refusal := describe(answer.err)
		w.Header().Del("Content-Length")
		w.Header().Del("Content-Disposition")
		writeJSON(answer, refusal.Status, refusal)
	}
	elapsed, level := time.Since(start), slog.LevelInfo
	fields := []any{"method", r.Method, "route", answer.pattern, "status", answer.status, "seconds", elapsed.Seconds(), "from", r.RemoteAddr, "token", answer.caller}
	switch {
	case answer.err != nil && r.Context().Err() == nil && describe(answer.err).Status == http.StatusInternalServerError:
		level, fields = slog.LevelError, append(fields, "error", answer.err)
	case r.Method == http.MethodGet && answer.status < http.StatusBadRequest:
		level = slog.LevelDebug
	}
	rt.log.Log(r.Context(), level, "request", fields...)
	rt.served(answer.pattern, answer.status, elapsed)
	if answer.err != nil && begun {
		panic(http.ErrAbortHandler) // net/http's way to keep half an answer from passing for a whole one
	}
}

// dispatch calls the request's route. It gives the mux's own refusals the form of all others.
func (rt *router) dispatch(w *answer, r *http.Request) {
	if _, pattern := rt.mux.Handler(r); pattern != "" {
		rt.mux.ServeHTTP(w, r)
		return
	}
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := rt.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
			w.Header().Add("Allow", method)
			w.err = api.Errorf(http.StatusMethodNotAllowed, "this path takes %s", strings.Join(w.Header()["Allow"], ", "))
		}
	}
	if w.err == nil {
		w.err = api.Errorf(http.StatusNotFound, "there is no such endpoint; see %s/openapi.json", api.Prefix)
	}
}

func protect(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// admit refuses what another site's page could make a browser send: with its
// own name pointed at our address, or to our name.
func (rt *router) admit(r *http.Request) error {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if host != "localhost" && net.ParseIP(host) == nil && !slices.ContainsFunc(rt.hosts, func(name string) bool { return covers(name, host) }) {
		return api.Errorf(http.StatusForbidden, "this server does not answer to the name %s; start it with --host to add a name", diag.Quote(host))
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || !strings.EqualFold(from.Host, r.Host) {
			return api.Errorf(http.StatusForbidden, "requests from the pages of %s are refused", diag.Quote(origin))
		}
	}
	return nil
}

// covers reports whether a name is a host's. As in a certificate, a star stands for its first label.
func covers(name, host string) bool {
	_, domain, _ := strings.Cut(host, ".")
	return name == host || name == "*."+domain
}

func (rt *router) call(route *route, w *answer, r *http.Request) error {
	if route.role != api.Public {
		token, err := rt.identify(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return err
		}
		if w.caller = token.Name; !token.Role.Includes(route.role) {
			return api.Errorf(http.StatusForbidden, "this needs a token with the role %s, and yours has %s", route.role, token.Role)
		}
		r = r.WithContext(context.WithValue(r.Context(), callerKey{}, token))
	}
	if _, err := url.ParseQuery(r.URL.RawQuery); err != nil { // URL.Query would leave out a filter or a path
		return api.Invalidf("the query is wrong: %v; write ; as %%3B and %% as %%25", err)
	}
	limit := route.maxBody
	if limit == 0 {
		limit = maxBody
	}
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w.ResponseWriter, r.Body, limit)
	if _, streamed := route.request.(media); route.request != nil && !streamed {
		if err := buffer(w, r); err != nil {
			return err
		}
	}
	body, err := route.handle(w, r)
	switch {
	case err != nil || w.status != 0:
	case body == nil:
		w.WriteHeader(route.success())
	default:
		writeJSON(w, route.success(), body)
	}
	return err
}

// buffer reads a request's body, and lifts the deadline for that.
func buffer(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	} else if err != nil {
		return api.Invalidf("the body did not arrive whole")
	}
	if !utf8.Valid(body) { // encoding/json would replace the bytes, and so change a script
		return api.Invalidf("the body is not UTF-8; convert the script to that, or send it with usql submit")
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // fails only on a connection that has closed
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// answer is a response, and what the log says of it.
type answer struct {
	http.ResponseWriter
	status          int
	pattern, caller string
	err             error
}

func (a *answer) WriteHeader(status int) {
	a.status = status
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Write(data []byte) (int, error) {
	if a.status == 0 {
		a.status = http.StatusOK
	}
	// This drops a client that has stopped reading, and fails only on a connection that has closed.
	_ = http.NewResponseController(a.ResponseWriter).SetWriteDeadline(time.Now().Add(stall))
	return a.ResponseWriter.Write(data)
}

// Unwrap lets an http.ResponseController flush.
func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }
