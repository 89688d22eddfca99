package server

import (
	"net/http"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/inventory"
	"github.com/usql/usql/cmd/internal/jobs"
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

func (s *Server) catalogRoutes() []route {
	return []route{{
		method: http.MethodGet, path: api.Prefix + "/catalog", role: api.Reader,
		id: "listCatalog", summary: "List the databases, or all that one of them holds, by name.", response: api.Page[inventory.Summary]{},
		query:  pagingQuery(parameter{"database", "The name of a database, with no brackets."}),
		handle: paged(s.listCatalog),
	}, {
		method: http.MethodGet, path: api.Prefix + "/catalog/object", role: api.Reader,
		id: "describeObject", summary: "Get an object of the catalog, with its columns, partitions or definition.", response: inventory.Description{},
		query:  []parameter{{"name", "As a script spells it."}, {"kind", "Such as table or assembly, where two kinds of object have that name."}},
		handle: s.describeObject,
	}}
}

func notInCatalog(name string) error {
	return api.Errorf(http.StatusNotFound, "the catalog has no %s", diag.Quote(name))
}

func (s *Server) listCatalog(r *http.Request, paging jobs.Paging) (any, error) {
	var found []inventory.Summary
	err := engine.ReadCatalog(r.Context(), s.Root, func(c engine.Catalog) (err error) {
		database := catalog.Name{Database: r.URL.Query().Get("database")}
		if database.Database == "" {
			found, err = inventory.Databases(c)
			return err
		}
		if object, err := c.Get(database); err != nil {
			return err
		} else if object == nil {
			return notInCatalog(database.Database)
		}
		found, err = inventory.Within(c, nil, database)
		return err
	})
	return pageOf(found, paging, func(s inventory.Summary) string { return s.Name + " " + string(s.Kind) }), err
}

func (s *Server) describeObject(_ http.ResponseWriter, r *http.Request) (any, error) {
	var described *inventory.Description
	name, kind := r.URL.Query().Get("name"), catalog.Kind(r.URL.Query().Get("kind"))
	err := engine.ReadCatalog(r.Context(), s.Root, func(c engine.Catalog) error {
		object, err := inventory.Find(c, name, kind)
		if err != nil {
			return err
		} else if object == nil {
			return notInCatalog(name)
		}
		described, err = inventory.Describe(c, object)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Where the catalog keeps its files is of no use to a client, which cannot reach them.
	described.Files = nil
	for i := range described.Assembly {
		described.Assembly[i].Path = ""
	}
	return described, nil
}
