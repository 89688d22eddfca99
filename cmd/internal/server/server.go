// Package server is the job server's HTTP side: the REST API and the pages.
//
// Every route names the role that it needs, and the OpenAPI document is made
// from the routes. See docs/server.md.
package server

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// Config is what a server serves.
type Config struct {
	// Root is the data root that jobs use, and Options has their formats.
	Root    *storage.Root
	Options engine.Options
	// Hosts are the names, in lower case, that it answers to besides localhost and addresses.
	Hosts []string
	Log   *slog.Logger
}

// Server answers the requests of clients and browsers.
type Server struct {
	Config
	// linkKey signs links. All the servers of a database share it, and it outlasts them.
	linkKey []byte
}

func (s *Server) routes() []route {
	return slices.Concat(
		s.serviceRoutes(),
	)
}

func (s *Server) serviceRoutes() []route {
	return []route{{
		method: http.MethodGet, path: api.Prefix + "/openapi.json",
		id: "getOpenAPI", summary: "Get this document.", response: object{},
		handle: func(http.ResponseWriter, *http.Request) (any, error) { return openAPI(s.routes()), nil },
	}}
}
