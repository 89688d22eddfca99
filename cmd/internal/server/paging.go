package server

import (
	"net/http"

	"github.com/usql/usql/cmd/internal/jobs"
)

const (
	usualPage = 100
	maxPage   = 1000
)

// pagingQuery describes the parameters of a list: its own, and those that all have.
func pagingQuery(own ...parameter) []parameter {
	return append(own,
		parameter{"limit", "The most items in the page: 100 by default, and up to 1000."},
		parameter{"cursor", "The next of the page before."},
	)
}

// paged adapts the handler of a list.
func paged(list func(*http.Request, jobs.Paging) (any, error)) handler {
	return func(_ http.ResponseWriter, r *http.Request) (any, error) {
		limit, err := number(r, "limit", usualPage, maxPage)
		if err != nil {
			return nil, err
		}
		return list(r, jobs.Paging{Limit: limit, Cursor: r.URL.Query().Get("cursor")})
	}
}
