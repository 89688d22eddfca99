package server

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// Previews run in the server's own process, so they are few and short.
const (
	previewsAtOnce   = 2
	previewTime      = time.Minute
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
	ctx, cancel := context.WithTimeout(r.Context(), previewTime)
	defer cancel()
	found, err := preview.Look(ctx, s.Root, clean, preview.Options{Extractors: s.Options.Extractors, Rows: rows, Sheet: r.URL.Query().Get("sheet")})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, api.Errorf(http.StatusUnprocessableEntity, "the file's first rows took over a minute to read; look at it with a script")
	}
	misread, isDiagnostic := errors.AsType[*diag.Diagnostic](err)
	if found == nil || err != nil && !isDiagnostic {
		return nil, err
	}
	answer := previewOf(found)
	if isDiagnostic {
		answer.Error = new(api.DiagnosticOf(misread))
	}
	return answer, nil
}

func previewOf(found *preview.Preview) api.Preview {
	columns, rows, more := found.Rows()
	answer := api.Preview{Columns: []api.PreviewColumn{}, Rows: append([][]*string{}, rows...), More: more, Statement: found.Statement()}
	for _, column := range columns {
		answer.Columns = append(answer.Columns, api.PreviewColumn{Name: column.Name, Type: column.Type.String(), Numeric: column.Type.IsNumeric()})
	}
	if len(columns) == 0 {
		answer.Report = found.Table()
	}
	return answer
}

func (s *Server) image(w http.ResponseWriter, r *http.Request, clean string) (any, error) {
	kinds := map[string]media{".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}
	kind, isImage := kinds[strings.ToLower(path.Ext(clean))]
	if !isImage {
		return nil, api.Invalidf("the name of an image ends in .svg, .png, .jpg, .gif or .webp")
	}
	return nil, s.withFile(r, clean, func(file storage.File) error { return send(w, r, file, kind) })
}
