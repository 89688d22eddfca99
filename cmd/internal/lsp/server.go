// Package lsp is the language server: it puts packages assist and layout behind
// the Language Server Protocol.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

// patience limits each answer, since even a local folder can stall.
const patience = 10 * time.Second

// ErrAbandoned is the result of Serve when the client leaves without a shutdown request.
var ErrAbandoned = errors.New("the editor left without shutting the language server down")

// Server serves one client.
type Server struct {
	Version string
	// Options has the formats and operators that scripts can name.
	Options engine.Options
	Log     *log.Logger

	// Only the goroutine that reads messages writes these, and initialize comes first.
	folders           []string
	markdown, started bool

	due   sync.WaitGroup // the answers and diagnostics that are not sent yet
	turns chan struct{}  // the other requests wait, so that cancelling them saves their work

	mu        sync.Mutex
	cancels   map[jsonrpc2.ID]context.CancelFunc
	stopping  bool
	documents map[string]*document
	unchecked []string      // the URIs whose diagnostics are out of date
	work      chan struct{} // tells that there are some
}

// Serve answers messages until the client exits or ctx ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.documents, s.work = map[string]*document{}, make(chan struct{}, 1)
	s.cancels, s.turns = map[jsonrpc2.ID]context.CancelFunc{}, make(chan struct{}, runtime.GOMAXPROCS(0))
	serving, stop := context.WithCancel(ctx)
	defer stop()
	conn := jsonrpc2.NewConn(serving, newStream(in, out, s.due.Wait), s, jsonrpc2.SetLogger(s.Log))
	defer conn.Close()
	go s.publish(serving, conn)
	select {
	case <-ctx.Done():
	case <-conn.DisconnectNotify():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil || s.stopping {
		return ctx.Err()
	}
	return ErrAbandoned
}

// Handle implements jsonrpc2.Handler. It takes messages in order, and answers
// each request on a goroutine, for the document as it is now.
func (s *Server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var p params
	var malformed error
	if request.Params != nil {
		malformed = json.Unmarshal(*request.Params, &p)
	}
	switch {
	case request.Method == "exit":
		s.due.Wait()
		conn.Close()
	case request.Notif && request.Method == "$/cancelRequest":
		if malformed == nil && p.ID != nil {
			s.cancel(p.ID.ID)
		}
	case !request.Notif && (request.Method == "initialize" || request.Method == "shutdown"): // nothing may overtake these
		s.due.Wait()
		reply(ctx, conn, request.ID, s.answerer(request.Method, p, malformed))
	case !request.Notif:
		s.start(ctx, conn, request.ID, s.answerer(request.Method, p, malformed))
	case malformed == nil && s.started:
		s.notified(request.Method, p)
	}
}

type answerer func(context.Context) (any, error)

func known(result any) answerer { return func(context.Context) (any, error) { return result, nil } }

func refusal(code int64, message string) answerer {
	return func(context.Context) (any, error) { return nil, &jsonrpc2.Error{Code: code, Message: message} }
}

func (s *Server) answerer(method string, p params, malformed error) answerer {
	s.mu.Lock()
	defer s.mu.Unlock()
	feature, d := features()[method], s.documents[p.TextDocument.URI]
	switch {
	case s.stopping, s.started && method == "initialize":
		return refusal(jsonrpc2.CodeInvalidRequest, "it is too late for "+method)
	case !s.started && method != "initialize":
		return refusal(notInitialized, "initialize must come first")
	case method == "shutdown":
		s.stopping = true
		return known(nil)
	case feature == nil && method != "initialize":
		return refusal(jsonrpc2.CodeMethodNotFound, "usql does not answer "+method)
	case malformed != nil:
		return refusal(jsonrpc2.CodeInvalidParams, malformed.Error())
	case method == "initialize":
		return known(s.initialize(p))
	case d == nil:
		return refusal(jsonrpc2.CodeInvalidParams, p.TextDocument.URI+" is not open")
	}
	return func(ctx context.Context) (any, error) {
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		ctx, stop := context.WithTimeout(ctx, patience)
		defer stop()
		return feature(s, ctx, d, d.offset(p.Position))
	}
}

// start answers a request on a goroutine, until it is cancelled.
func (s *Server) start(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, answer answerer) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancels[id] = cancel
	s.due.Go(func() {
		reply(ctx, conn, id, func(ctx context.Context) (any, error) {
			defer s.cancel(id) // before the client can use the ID again
			return answer(ctx)
		})
	})
}

func (s *Server) cancel(id jsonrpc2.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[id]; cancel != nil {
		cancel()
		delete(s.cancels, id)
	}
}

func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, answer answerer) {
	var result any
	err := diag.Recover(func() (err error) {
		result, err = answer(ctx)
		return err
	})
	// Sending fails only if the client is gone, which ends Serve.
	if refused, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		_ = conn.ReplyWithError(ctx, id, refused)
	} else if errors.Is(err, context.Canceled) {
		_ = conn.ReplyWithError(ctx, id, &jsonrpc2.Error{Code: requestCancelled, Message: "the request is cancelled"})
	} else if err != nil {
		_ = conn.ReplyWithError(ctx, id, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()})
	} else {
		_ = conn.Reply(ctx, id, result)
	}
}

func (s *Server) initialize(p params) object {
	s.started, s.markdown = true, slices.Contains(p.Capabilities.TextDocument.Hover.ContentFormat, "markdown")
	for _, folder := range append(p.WorkspaceFolders, struct{ URI string }{p.RootURI}) {
		if path := pathOf(folder.URI); path != "" {
			s.folders = append(s.folders, path)
		}
	}
	return object{
		"serverInfo": object{"name": "usql", "version": s.Version},
		"capabilities": object{
			"positionEncoding":           "utf-16",
			"textDocumentSync":           object{"openClose": true, "change": incrementalSync, "save": true},
			"completionProvider":         object{"triggerCharacters": []string{".", "@"}},
			"hoverProvider":              true,
			"definitionProvider":         true,
			"documentFormattingProvider": true,
		},
	}
}

func (s *Server) notified(method string, p params) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch uri := p.TextDocument.URI; method {
	case "textDocument/didOpen":
		s.documents[uri] = newDocument(uri, p.TextDocument.Version, p.TextDocument.Text)
		s.recheck(uri)
	case "textDocument/didChange":
		for _, change := range p.ContentChanges {
			if d := s.documents[uri]; d != nil {
				s.documents[uri] = d.changed(p.TextDocument.Version, change.Range, change.Text)
			}
		}
		s.recheck(uri)
	case "textDocument/didClose":
		delete(s.documents, uri)
		s.recheck(uri)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles": // the data or the settings may have changed
		for uri := range s.documents {
			s.recheck(uri)
		}
	}
}

func (s *Server) recheck(uri string) {
	if !slices.Contains(s.unchecked, uri) {
		s.unchecked = append(s.unchecked, uri)
		s.due.Add(1)
	}
	select {
	case s.work <- struct{}{}:
	default:
	}
}

// publish checks one document at a time, so the changes made meanwhile cost one more check.
func (s *Server) publish(ctx context.Context, conn *jsonrpc2.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.work:
		}
		s.mu.Lock()
		uris := s.unchecked
		s.unchecked = nil
		s.mu.Unlock()
		for _, uri := range uris {
			d, message := s.document(uri), object{"uri": uri, "diagnostics": []diagnostic{}}
			if d != nil {
				message["version"], message["diagnostics"] = d.version, s.diagnose(ctx, d)
			}
			if s.document(uri) == d { // else the places are stale, and it is due again
				_ = conn.Notify(ctx, "textDocument/publishDiagnostics", message) // as in reply
			}
			s.due.Done()
		}
	}
}

func (s *Server) document(uri string) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[uri]
}
