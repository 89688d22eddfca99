package server

import (
	"cmp"
	"net/http"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/server/ui"
)

// pageRoutes need no token: the pages hold no data until they have signed in.
func pageRoutes() []route {
	serve := func(w http.ResponseWriter, r *http.Request) (any, error) {
		if !ui.Serve(w, r, cmp.Or(r.PathValue("name"), "index.html")) {
			return nil, api.Errorf(http.StatusNotFound, "the pages have no such file")
		}
		return nil, nil
	}
	return []route{
		{method: http.MethodGet, path: "/{$}", handle: serve},
		{method: http.MethodGet, path: "/assets/{name...}", handle: serve},
	}
}
