// Package server is the job server's HTTP side: the REST API and the pages.
//
// Every route names the role that it needs, and the OpenAPI document is made
// from the routes. See docs/server.md.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/cmd/internal/jobs"
	"github.com/usql/usql/runtime/storage"
)

// Config is what a server serves.
type Config struct {
	Jobs *jobs.Service
	// Root is the data root that jobs use.
	Root *storage.Root
	// Hosts are the names, in lower case, that it answers to besides localhost and addresses.
	Hosts []string
	// TLS is nil for plain HTTP. Proxied says that clients use TLS all the same.
	TLS     *tls.Config
	Proxied bool
	Version string
	Log     *slog.Logger
}

// Server answers the requests of clients and browsers.
type Server struct {
	Config
	// linkKey signs links. All the servers of a database share it, and it outlasts them.
	linkKey []byte
	// closing is closed when the streams of events must end.
	closing chan struct{}
}

func (s *Server) routes() []route {
	return slices.Concat(
		s.serviceRoutes(),
		s.accessRoutes(),
		s.jobRoutes(),
		s.eventRoutes(),
		s.scheduleRoutes(),
		s.fileRoutes(),
		s.previewRoutes(),
		s.linkRoutes(),
		s.catalogRoutes(),
		pageRoutes(),
	)
}

// Serve runs jobs and answers requests until ctx ends. It goes on answering
// while the last jobs end, so that those who wait for them hear of it.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &Server{Config: config, linkKey: config.Jobs.LinkKey(), closing: make(chan struct{})}
	router := &router{hosts: s.Hosts, log: s.Log, identify: s.identify, served: s.measureRequests()}
	router.add(s.routes())
	web := &http.Server{
		Handler: router, TLSConfig: s.TLS, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 20 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if s.TLS != nil {
			err = web.ServeTLS(listener, "", "")
		} else {
			err = web.Serve(listener)
		}
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return err
	})
	group.Go(func() error {
		err := s.Jobs.Run(ctx)
		close(s.closing)
		patience, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if web.Shutdown(patience) != nil {
			_ = web.Close() // Shutdown has closed the listener
		}
		return err
	})
	return group.Wait()
}
