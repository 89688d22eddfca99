//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/inventory"
)

const shop = `CREATE DATABASE Shop; USE DATABASE Shop;
CREATE TABLE Orders(Id int, Year int, INDEX i CLUSTERED (Id) PARTITIONED BY (Year) DISTRIBUTED BY HASH (Id));
ALTER TABLE Orders ADD PARTITION (2025), PARTITION (2026);
INSERT INTO Orders ON INTEGRITY VIOLATION IGNORE VALUES (1, 2025), (2, 2026), (3, 2026);
CREATE VIEW Late AS SELECT * FROM Orders WHERE Year > 2025;`

func (e *explorer) exploreData() {
	e.call("createFolder", true, `{"path": "/In"}`)
	e.call("createFolder", false, `{"path": "/In"}`)
	e.call("uploadFile", true, "n,k\n1,a\n,b\n", "path=/In/a.csv")
	e.call("uploadFile", true, "<svg/>", "path=/In/a.svg", "overwrite=true")
	for _, operation := range []string{"getFileInfo", "downloadFile", "previewFile"} {
		e.call(operation, true, "", "path=/In/a.csv")
		e.call(operation, false, "", "path=/none")
	}
	e.call("getImage", true, "", "path=/In/a.svg")
	e.call("listFiles", true, "", "path=/In", "prefix=a", "limit=1")
	e.call("listMounts", true, "")
	e.call("followLink", true, "", path.Base(e.call("createLink", true, `{"path": "/In/a.csv", "seconds": 3600}`)["url"].(string)))
	e.await(e.submit(api.Submission{Script: shop}))
	e.call("listCatalog", true, "")
	e.call("listCatalog", true, "", "database=Shop")
	e.call("describeObject", true, "", "name=Shop.dbo.Orders", "kind=table")
	e.call("describeObject", true, "", "name=Shop.dbo.Late")
}

// expect makes a request under the API's prefix, and checks its status and a phrase of its answer.
func (s *server) expect(status int, phrase, method, path, body string, headers ...string) (http.Header, string) {
	s.t.Helper()
	response, text := s.request(method, api.Prefix+strings.TrimPrefix(path, api.Prefix), body, headers...)
	if response.StatusCode != status || !strings.Contains(text, phrase) {
		s.t.Errorf("%s %s: got %d, want %d with %q: %s", method, path, response.StatusCode, status, phrase, text)
	}
	return response.Header, text
}

func contentOf(path string) string { return "/files/content?path=" + url.QueryEscape(path) }

// paths lists a folder, two entries to a page.
func (s *server) paths(folder string) (paths []string) {
	for cursor := ""; ; {
		_, text := s.expect(200, "", "GET", "/files?"+url.Values{"path": {folder}, "limit": {"2"}, "cursor": {cursor}}.Encode(), "")
		page := parse[api.Page[api.Entry]](text)
		for _, entry := range page.Items {
			paths = append(paths, entry.Path)
		}
		if cursor = page.Next; cursor == "" {
			return paths
		}
	}
}

func TestBrowsingAndUploading(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	writeFile(site.home, "usql.toml", fmt.Sprintf("[mounts]\n\"adl://lake\" = %q\n", t.TempDir()))
	s := site.startServer()
	s.expect(200, `[{"path":"adl://lake"}]`, "GET", "/mounts", "")
	for _, top := range []string{"", "adl://lake"} {
		s.expect(201, `"folder":true`, "POST", "/folders", `{"path": "`+top+`/z"}`)
		for _, name := range []string{"/b%41.csv", "/a {x}.csv", "/c.csv", "/y/deep.csv"} {
			s.expect(201, `"size":8`, "PUT", contentOf(top+name), "n,k\n1,a\n")
		}
		if got, want := s.paths(top), []string{top + "/y", top + "/z", top + "/a {x}.csv", top + "/b%41.csv", top + "/c.csv"}; !slices.Equal(got, want) {
			t.Errorf("listed %q, want %q", got, want)
		}
		s.expect(409, "exists already", "PUT", contentOf(top+"/c.csv"), "new")
		s.expect(200, "1,a", "GET", contentOf(top+"/c.csv"), "")
		s.expect(201, `"size":3`, "PUT", contentOf(top+"/c.csv")+"&overwrite=true", "new")
		s.expect(206, "ew", "GET", contentOf(top+"/c.csv"), "", "Range", "bytes=1-")
		s.expect(422, "is a folder", "PUT", contentOf(top+"/z")+"&overwrite=true", "new")
		s.expect(422, "not a folder", "POST", "/folders", `{"path": "`+top+`/c.csv/under"}`)

		_, text := s.expect(200, `"rows":[["1","a"]]`, "GET", "/files/preview?path="+url.QueryEscape(top+"/b%41.csv"), "")
		script := parse[api.Preview](text).Statement + `OUTPUT @rows TO "/y/copy.csv" USING Outputters.Csv();`
		if job := s.await(s.submit(api.Submission{Script: script})); job.Written.Rows != 1 {
			t.Errorf("the preview's statement read %d rows: %s\n%s", job.Written.Rows, job.Error, script)
		}
	}
}

func TestAnUploadThatBreaksOffOrIsTooLargeLeavesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	for length, want := range map[int64]int{100: 400, 16<<30 + 1: 413} {
		connection := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
		fmt.Fprintf(connection, "PUT /api/v1%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\nthe start", contentOf("/a.csv"), adminToken, length)
		check(connection.(*net.TCPConn).CloseWrite())
		response := must(http.ReadResponse(bufio.NewReader(connection), nil))
		// The server may take the closed half for a client that has left.
		if response.StatusCode != want && response.StatusCode != http.StatusServiceUnavailable {
			t.Errorf("%d bytes: got %d, want %d", length, response.StatusCode, want)
		}
		check(response.Body.Close())
		check(connection.Close())
	}
	if left := s.paths("/"); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestNoPathLeadsToTheStateOrOutside(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.root, ".usql/secret.svg", "secret")
	check(os.Symlink(".usql", filepath.Join(s.root, "inward")))
	check(os.Symlink(filepath.Dir(writeFile(t.TempDir(), "secret.svg", "secret")), filepath.Join(s.root, "outward")))
	for _, folder := range []string{"/.usql", "/a/../.USQL", `\.usql`, "/inward", "/outward", "/..", "adl://unmounted"} {
		s.expect(422, "", "GET", "/files?path="+url.QueryEscape(folder), "")
		for _, endpoint := range []string{"info", "content", "preview", "image"} {
			s.expect(422, "", "GET", "/files/"+endpoint+"?path="+url.QueryEscape(folder+"/secret.svg"), "")
		}
		s.expect(422, "", "PUT", contentOf(folder+"/secret.svg")+"&overwrite=true", "mine")
		s.expect(422, "", "POST", "/links", string(must(json.Marshal(api.Place{Path: folder + "/secret.svg"}))))
		s.expect(422, "", "POST", "/folders", string(must(json.Marshal(api.Place{Path: folder + "/new"}))))
	}
	if listed := s.paths("/"); !slices.Equal(listed, []string{"/outward"}) {
		t.Errorf("listed %q", listed)
	}
}

func TestAUsersFileIsNeverAPage(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	const name = "é\"; x=\r\nSet-Cookie: a=b.svg"
	writeFile(s.root, name, "<svg/>")
	writeFile(s.root, "page.html", "<p>")
	s.expect(400, "", "GET", "/files/image?path=/page.html", "")
	for endpoint, kind := range map[string]string{"content": "application/octet-stream", "image": "image/svg+xml"} {
		header, _ := s.expect(200, "<svg/>", "GET", "/files/"+endpoint+"?path="+url.QueryEscape(name), "")
		disposition, parameters, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
		if disposition != "attachment" || parameters["filename"] != name || header.Get("Content-Type") != kind ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox; default-src 'none'") || header.Get("Set-Cookie") != "" {
			t.Errorf("%s: %v", endpoint, header)
		}
	}
}

func TestALinkGivesOneFileUntilItEnds(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.root, "a.csv", "first")
	writeFile(s.root, "b.csv", "other")
	link := func(request string, headers ...string) string {
		_, text := s.expect(201, "", "POST", "/links", request, headers...)
		return parse[api.Link](text).URL
	}
	follow := func(status int, phrase, link string) {
		t.Helper()
		s.expect(status, phrase, "GET", link, "", "Authorization", "")
	}
	a, b := link(`{"path": "/a.csv"}`), link(`{"path": "/b.csv"}`)
	follow(200, "first", a)
	follow(404, "not a link", strings.TrimSuffix(b, path.Ext(b))+path.Ext(a))
	writeFile(s.root, "a.csv", "the second")
	follow(410, "has changed", a)

	brief := link(`{"path": "/b.csv", "seconds": 1}`)
	s.until("the link expires", func() bool { response, _ := s.request("GET", brief, ""); return response.StatusCode != 200 })
	follow(410, "expired", brief)
	s.expect(400, "30 days", "POST", "/links", `{"path": "/b.csv", "seconds": 2592001}`)

	_, text := s.expect(201, "", "POST", "/tokens", `{"name": "maker", "role": "submitter"}`)
	maker := parse[api.Token](text)
	made := link(`{"path": "/b.csv"}`, "Authorization", "Bearer "+maker.Secret)
	follow(200, "other", made)
	s.expect(204, "", "DELETE", "/tokens/"+maker.ID, "")
	follow(410, "token", made)
}

func TestAPreviewIsBounded(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	writeFile(s.root, "wide.csv", strings.Repeat(strings.Repeat(strings.Repeat("<", 999)+",", 9)+"1\n", 1000))
	_, text := s.expect(200, `"more":true`, "GET", "/files/preview?rows=1000&path=/wide.csv", "")
	if got, want := len(parse[api.Preview](text).Rows), 4<<20/(9*1000+2); got != want {
		t.Errorf("got %d rows, want %d", got, want)
	}
	writeFile(s.root, "packed.csv", "\x1f\x8b\x08")
	s.expect(422, "is compressed", "GET", "/files/preview?path=/packed.csv", "")
	s.expect(422, "is a folder", "GET", "/files/preview?path=/", "")
	s.expect(404, "does not exist", "GET", "/files/preview?path=/none.csv", "")
}

func TestAModelsPreviewIsItsReport(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	s.await(s.submit(api.Submission{Script: numbers + `@r = SELECT n, n < 5000 ? "low" : "high" AS band FROM @k;
OUTPUT @r TO "/m.model" USING ML.Train(label: "band");`}))
	_, text := s.expect(200, "ML.Predict", "GET", "/files/preview?path=/m.model", "")
	if got := parse[api.Preview](text); !strings.Contains(got.Report, "band") || len(got.Rows) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTheCatalogsEndpoints(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	s.await(s.submit(api.Submission{Script: shop}))
	_, text := s.expect(200, "", "GET", "/catalog?database=Shop", "")
	var names []string
	for _, object := range parse[api.Page[inventory.Summary]](text).Items {
		names = append(names, string(object.Kind)+" "+object.Name)
	}
	if want := []string{"schema Shop.dbo", "view Shop.dbo.Late", "table Shop.dbo.Orders"}; !slices.Equal(names, want) {
		t.Errorf("listed %q, want %q", names, want)
	}
	if _, text = s.expect(200, `{"values":["2026"],"rows":2,`, "GET", "/catalog/object?name=Shop..Orders", ""); strings.Contains(text, ".usql") {
		t.Errorf("a table tells of the state: %s", text)
	}
	s.expect(200, "CREATE VIEW", "GET", "/catalog/object?name=Shop.dbo.Late", "")
	s.expect(404, "has no", "GET", "/catalog/object?name=Shop.dbo.Late&kind=table", "")
	s.expect(404, "has no", "GET", "/catalog?database=None", "")
}
