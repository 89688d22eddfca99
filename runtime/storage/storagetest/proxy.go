package storagetest

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Fault is what a Proxy does to a request.
type Fault int

// The faults. With the last three, the store has carried the request out.
const (
	None      Fault = iota
	Fail            // answers 500
	Throttle        // answers 503, as both stores do when they are busy
	Deny            // answers 403
	CutBefore       // closes the connection
	FailAfter       // answers 500
	CutAfter        // closes the connection
	CutBody         // closes it after half of the answer's body
)

// Proxy stands between a test and a Store.
type Proxy struct {
	store   Store
	server  *httptest.Server
	client  *http.Transport
	delay   atomic.Int64
	serving sync.RWMutex
	// Requests and Downloaded count since the start.
	Requests, Downloaded atomic.Int64

	mutex  sync.Mutex
	inject func(*http.Request) Fault
}

// Proxy starts a proxy that ends with the test. At first it does no harm.
func (s Store) Proxy() *Proxy {
	p := &Proxy{store: s, client: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Second}}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	s.Cleanup(func() {
		p.server.Close()
		p.client.CloseIdleConnections()
	})
	return p
}

// URL is the Store's, through the proxy. More options can follow it, after an &.
func (p *Proxy) URL() string { return p.store.urlAt(p.server.Listener.Addr().String()) }

// Inject has a function choose the fault of each request, one request at a time. With nil there are none.
func (p *Proxy) Inject(choose func(*http.Request) Fault) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.inject = choose
}

// Storm hits a share of the requests with every fault that a busy store and a bad network have.
func (p *Proxy) Storm(seed uint64, share float64) {
	faults, random := []Fault{Fail, Throttle, CutBefore, FailAfter, CutAfter, CutBody}, rand.New(rand.NewPCG(seed, 0))
	p.Inject(func(*http.Request) Fault {
		if random.Float64() < share {
			return faults[random.IntN(len(faults))]
		}
		return None
	})
}

// Drain waits for the requests that are on their way, which the store carries out even if their senders have gone.
func (p *Proxy) Drain() {
	p.serving.Lock()
	defer p.serving.Unlock()
}

// Delay makes each request wait.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

func (p *Proxy) choose(r *http.Request) Fault {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	// Azurite checks the source of a copy by a request to its address, which a real store does within itself.
	if p.inject == nil || strings.HasPrefix(r.UserAgent(), "axios") {
		return None
	}
	return p.inject(r)
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	p.Requests.Add(1)
	time.Sleep(time.Duration(p.delay.Load()))
	fault := p.choose(r)
	if fault != None && fault < FailAfter {
		_, _ = io.Copy(io.Discard, r.Body)
		refuse(w, fault)
		return
	}
	out := r.Clone(context.WithoutCancel(r.Context())) // it keeps the Host, which is signed
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", p.store.server.address
	if r.ContentLength == 0 {
		out.Body = nil
	}
	answer, err := p.client.RoundTrip(out)
	if err != nil {
		refuse(w, CutAfter)
		return
	}
	defer answer.Body.Close()
	if fault == FailAfter || fault == CutAfter {
		_, _ = io.Copy(io.Discard, answer.Body)
		refuse(w, fault)
		return
	}
	p.relay(w, answer, fault == CutBody)
}

func (p *Proxy) relay(w http.ResponseWriter, answer *http.Response, cutShort bool) {
	maps.Copy(w.Header(), answer.Header)
	w.WriteHeader(answer.StatusCode)
	body := io.Reader(answer.Body)
	if cutShort {
		body = io.LimitReader(body, max(answer.ContentLength/2, 10))
	}
	n, err := io.CopyBuffer(struct{ io.Writer }{w}, body, make([]byte, min(max(answer.ContentLength, 4<<10), 256<<10)))
	if p.Downloaded.Add(n); cutShort || err != nil {
		_ = http.NewResponseController(w).Flush()
		refuse(w, CutBody)
	}
}

// refuse repeats a secret in its answer, as real stores repeat signatures.
func refuse(w http.ResponseWriter, fault Fault) {
	status, code := http.StatusInternalServerError, "InternalError"
	switch fault {
	case Throttle:
		status, code = http.StatusServiceUnavailable, "SlowDown"
	case Deny:
		status, code = http.StatusForbidden, "AccessDenied"
	case CutBefore, CutAfter, CutBody:
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.Close()
		}
		return
	}
	w.Header().Set("X-Ms-Error-Code", code)
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, SecretKey)
}
