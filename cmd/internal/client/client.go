// Package client calls a job server's REST API.
//
// An error that is an *api.Error is the server's answer. Any other means that
// there was none.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/internal/transit"
)

// Client calls one server with one token. Many threads can use it at once.
type Client struct {
	base  *url.URL
	token string
	http  *http.Client
	// answered says that the server has been there, so it is worth waiting for.
	answered atomic.Bool
}

// New returns a client of the server at a URL. It sends a token in the clear only to this machine.
func New(server, token string) (*Client, error) {
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's address is not a URL like http://127.0.0.1:8780 or https://usql.example.com")
	}
	if host := base.Hostname(); base.Scheme == "http" && !transit.IsLocal(host) {
		return nil, fmt.Errorf("the token would go to %s unencrypted; use https://", host)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = 5 * time.Minute
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the API has no redirects
	return &Client{base: base, token: token, http: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Path joins the parts of an endpoint's path below api.Prefix, each of which stays one part.
func Path(parts ...string) (path string) {
	for _, part := range parts {
		path += "/" + strings.ReplaceAll(url.PathEscape(part), ".", "%2E")
	}
	return path
}

// Call sends a request, with the JSON of body unless that is nil, and returns the answer.
func Call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	return call[T](ctx, c, method, path, body, http.Header{})
}

// Create is a POST that makes a job or a run. It has an idempotency key, a
// random one if key is "", so that it can be sent again if the answer is lost.
func Create[T any](ctx context.Context, c *Client, path, key string, body any) (answer T, err error) {
	if key == "" {
		key = rand.Text()
	}
	header := http.Header{api.IdempotencyKey: {key}}
	answer, err = call[T](ctx, c, http.MethodPost, path, body, header)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return answer, err // nothing was sent
	}
	for deadline := time.Now().Add(patience); passing(err) && time.Now().Before(deadline) && pause(ctx); {
		answer, err = call[T](ctx, c, http.MethodPost, path, body, header)
	}
	return answer, err
}

// List goes through the items of all the pages of a list. It ends after an error.
func List[T any](ctx context.Context, c *Client, path string, query url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		paged := url.Values{}
		for maps.Copy(paged, query); ; {
			page, err := Call[api.Page[T]](ctx, c, http.MethodGet, path+"?"+paged.Encode(), nil)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if paged.Set("cursor", page.Next); page.Next == "" {
				return
			}
		}
	}
}

func call[T any](ctx context.Context, c *Client, method, path string, body any, header http.Header) (answer T, err error) {
	response, err := c.send(ctx, method, path, body, header)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer, c.broken(err)
	}
	if response.StatusCode != http.StatusNoContent && json.Unmarshal(text, &answer) != nil {
		return answer, fmt.Errorf("%s does not answer as a usql server does", c.base.Redacted())
	}
	return answer, nil
}

// send returns the response of a success.
func (c *Client) send(ctx context.Context, method, path string, body any, header http.Header) (*http.Response, error) {
	var content bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.base.String(), "/")+api.Prefix+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.broken(errors.Unwrap(err)) // without its own mention of the URL
	}
	if response.StatusCode < http.StatusMultipleChoices {
		c.answered.Store(true)
		return response, nil
	}
	defer response.Body.Close()
	refusal := &api.Error{}
	if json.NewDecoder(response.Body).Decode(refusal) == nil && refusal.Status == response.StatusCode {
		return nil, refusal
	}
	if response.StatusCode >= http.StatusBadGateway { // from a proxy
		return nil, c.broken(errors.New(response.Status))
	}
	return nil, fmt.Errorf("%s does not answer as a usql server does: %s", c.base.Redacted(), response.Status)
}

// unreachable is a failure to talk to the server.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

func (c *Client) broken(err error) error {
	return unreachable{fmt.Errorf("cannot reach the server at %s: %w", c.base.Redacted(), err)}
}

// patience is how long a client waits for a server that has gone away to come back.
const patience = 2 * time.Minute

// passing reports whether a failure may be that of a server which is restarting.
func passing(err error) bool {
	_, gone := errors.AsType[unreachable](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return gone && !untrusted
}

// pause waits before another try, and reports whether ctx has lasted.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(250 * time.Millisecond):
		return true
	}
}
