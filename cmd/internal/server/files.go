package server

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

const (
	maxUpload = 16 << 30
	anyBytes  = media("application/octet-stream")
)

func pathQuery(more ...parameter) []parameter {
	return append([]parameter{{"path", "Such as /In/a.csv, or adl://store/a.csv under a mount, with no patterns or escapes. By default, the data root."}}, more...)
}

func (s *Server) fileRoutes() []route {
	const files = api.Prefix + "/files"
	return []route{{
		method: http.MethodGet, path: files, role: api.Reader,
		id: "listFiles", summary: "List a folder: its folders and then its files, each by name.", response: api.Page[api.Entry]{},
		query:  pagingQuery(pathQuery(parameter{"prefix", "What the names start with."})...),
		handle: paged(s.listFiles),
	}, {
		method: http.MethodGet, path: files + "/info", role: api.Reader,
		id: "getFileInfo", summary: "Describe a file or a folder.", query: pathQuery(), response: api.Entry{},
		handle: s.atPath(func(_ http.ResponseWriter, r *http.Request, clean string) (any, error) { return s.entry(r, clean) }),
	}, {
		method: http.MethodGet, path: files + "/content", role: api.Reader, headers: rangeHeader(),
		id: "downloadFile", summary: "Download a file.", query: pathQuery(), response: anyBytes,
		handle: s.atPath(func(w http.ResponseWriter, r *http.Request, clean string) (any, error) {
			return nil, s.withFile(r, clean, func(file storage.File) error { return send(w, r, file, anyBytes) })
		}),
	}, {
		method: http.MethodPut, path: files + "/content", role: api.Submitter, status: http.StatusCreated, maxBody: maxUpload,
		id: "uploadFile", summary: "Upload a file of up to 16 GiB, which appears whole or not at all. The status is 409 if the path is taken.",
		query: pathQuery(parameter{"overwrite", "With true, it replaces any file of that path."}), request: anyBytes, response: api.Entry{},
		handle: s.atPath(s.upload),
	}, {
		method: http.MethodPost, path: api.Prefix + "/folders", role: api.Submitter, status: http.StatusCreated,
		id: "createFolder", summary: "Make a folder, and those above it. The status is 409 if the path is taken.", request: api.Place{}, response: api.Entry{},
		handle: taking(s.makeFolder),
	}, {
		method: http.MethodGet, path: api.Prefix + "/mounts", role: api.Reader,
		id: "listMounts", summary: "List the URLs and drive paths that have mounts.", query: pagingQuery(), response: api.Page[api.Place]{},
		handle: paged(s.listMounts),
	}}
}

// clean checks a client's path. Unlike a script's, it has no escapes.
func (s *Server) clean(literal string) (string, error) {
	return s.Root.Clean(strings.ReplaceAll(cmp.Or(literal, "/"), "%", "%25"))
}

// atPath adapts a handler that takes the clean form of the query's path.
func (s *Server) atPath(handle func(w http.ResponseWriter, r *http.Request, clean string) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) (any, error) {
		clean, err := s.clean(r.URL.Query().Get("path"))
		if err != nil {
			return nil, err
		}
		return handle(w, r, clean)
	}
}

func entryOf(clean string, info storage.Info) api.Entry {
	entry := api.Entry{Name: path.Base(clean), Path: storage.Spell(clean), Folder: info.Folder, Modified: info.Modified}
	if clean == "." {
		entry.Name, entry.Path = "", "/"
	}
	if !info.Folder {
		entry.Size = info.Size
	}
	return entry
}

func (s *Server) entry(r *http.Request, clean string) (api.Entry, error) {
	info, err := s.Root.Stat(r.Context(), clean)
	return entryOf(clean, info), err
}

// pageOf sorts items by a key that is never empty, and cuts out those after the cursor.
func pageOf[T any](items []T, paging jobs.Paging, key func(T) string) api.Page[T] {
	byKey := map[string]T{}
	for _, item := range items {
		if k := key(item); k > paging.Cursor {
			byKey[k] = item
		}
	}
	page, keys := api.Page[T]{Items: []T{}}, slices.Sorted(maps.Keys(byKey))
	if len(keys) > paging.Limit {
		keys, page.Next = keys[:paging.Limit], keys[paging.Limit-1]
	}
	for _, k := range keys {
		page.Items = append(page.Items, byKey[k])
	}
	return page
}

func (s *Server) listFiles(r *http.Request, paging jobs.Paging) (any, error) {
	folder, err := s.clean(r.URL.Query().Get("path"))
	if err != nil {
		return nil, err
	}
	infos, err := s.Root.ListPrefix(r.Context(), folder, r.URL.Query().Get("prefix"))
	entries := make([]api.Entry, len(infos))
	for i, info := range infos {
		entries[i] = entryOf(path.Join(folder, info.Name), info)
	}
	return pageOf(entries, paging, func(entry api.Entry) string {
		if entry.Folder {
			return "0" + entry.Name
		}
		return "1" + entry.Name
	}), err
}

// listMounts does not say where they lead, as a URL may hold a secret.
func (s *Server) listMounts(_ *http.Request, paging jobs.Paging) (any, error) {
	var mounts []api.Place
	for name := range s.Root.Config().Mounts {
		clean, err := s.Root.Clean(name)
		if err != nil {
			return nil, err
		}
		mounts = append(mounts, api.Place{Path: storage.Spell(clean)})
	}
	return pageOf(mounts, paging, func(mount api.Place) string { return mount.Path }), nil
}

func (s *Server) makeFolder(r *http.Request, folder api.Place) (any, error) {
	clean, err := s.clean(folder.Path)
	if err == nil {
		err = s.Root.MakeFolder(r.Context(), clean)
	}
	if err != nil {
		return nil, conflict(err, folder.Path, "choose another name")
	}
	return s.entry(r, clean)
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request, clean string) (any, error) {
	transaction, err := s.Root.Begin(r.Context())
	if err != nil {
		return nil, err
	}
	defer func() { _ = transaction.Abort() }() // the next run removes what this cannot
	create := transaction.CreateNew
	if r.URL.Query().Get("overwrite") == "true" {
		create = transaction.Create
	}
	file, err := create(r.Context(), clean)
	if err == nil {
		_, err = io.CopyBuffer(struct{ io.Writer }{file}, arriving{r.Body, http.NewResponseController(w)}, make([]byte, transferBuffer))
	}
	if err == nil {
		err = file.Close()
	}
	if err == nil {
		err = transaction.Commit(r.Context())
	}
	if err != nil {
		return nil, conflict(err, storage.Spell(clean), "choose another name, or pass overwrite=true")
	}
	return s.entry(r, clean)
}

func conflict(err error, path, advice string) error {
	if errors.Is(err, fs.ErrExist) {
		return api.Errorf(http.StatusConflict, "%s exists already; %s", diag.Quote(path), advice)
	}
	return err
}
