package server

import (
	"net/http"
	"path"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/runtime/storage"
)

const (
	previewsAtOnce   = 2
	usualPreviewRows = 100
	maxPreviewRows   = 1000
)

func (s *Server) previewRoutes() []route {
	turns := semaphore.NewWeighted(previewsAtOnce)
	return []route{{
		method: http.MethodGet, path: api.Prefix + "/files/preview", role: api.Reader,
		id: "previewFile", summary: "Get a file's first rows and the EXTRACT that reads it, or a model's report.", response: api.Preview{},
		query: pathQuery(parameter{"rows", "How many: 100 by default, and up to 1000."}, parameter{"sheet", "Of a workbook. By default, its first."}),
		handle: s.atPath(func(_ http.ResponseWriter, r *http.Request, clean string) (any, error) {
			if err := turns.Acquire(r.Context(), 1); err != nil {
				return nil, err
			}
			defer turns.Release(1)
			return s.preview(r, clean)
		}),
	}, {
		method: http.MethodGet, path: api.Prefix + "/files/image", role: api.Reader,
		id: "getImage", summary: "Get an SVG, PNG, JPEG, GIF or WebP file with its own type, for an img element.", query: pathQuery(), response: media("image/*"),
		handle: s.atPath(s.image),
	}}
}

func (s *Server) preview(r *http.Request, clean string) (any, error) {
	rows, err := number(r, "rows", usualPreviewRows, maxPreviewRows)
	if err != nil {
		return nil, err
	}
	if _, err := s.entry(r, clean); err != nil { // for the status of a missing file
		return nil, err
	}
	return s.Jobs.Preview(r.Context(), worker.Sample{Path: clean, Rows: rows, Sheet: r.URL.Query().Get("sheet")})
}

func (s *Server) image(w http.ResponseWriter, r *http.Request, clean string) (any, error) {
	kinds := map[string]media{".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}
	kind, isImage := kinds[strings.ToLower(path.Ext(clean))]
	if !isImage {
		return nil, api.Invalidf("the name of an image ends in .svg, .png, .jpg, .gif or .webp")
	}
	return nil, s.withFile(r, clean, func(file storage.File) error { return send(w, r, file, kind) })
}
