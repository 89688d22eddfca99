package object

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Tune sets a transport up for many large transfers at once.
func Tune(t *http.Transport) {
	t.MaxIdleConns, t.MaxIdleConnsPerHost, t.IdleConnTimeout = 128, 128, 15*time.Second
	t.DisableCompression = true // ranges are of the bytes as stored
	// HTTP/2 would put all the ranges on one connection.
	t.ForceAttemptHTTP2, t.Protocols = false, new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	dialer := net.Dialer{Timeout: 10 * time.Second}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn}, nil
	}
}

// watchedConn fails once no byte has moved for a while, so that a silent store cannot hang a job.
type watchedConn struct{ net.Conn }

const longestSilence = time.Minute

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(longestSilence)) // if this fails, so does the read
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (n int, err error) {
	const atOnce = 256 << 10
	for n < len(p) && err == nil {
		var written int
		_ = c.SetDeadline(time.Now().Add(longestSilence))
		written, err = c.Conn.Write(p[n:min(len(p), n+atOnce)])
		n += written
	}
	return n, err
}
