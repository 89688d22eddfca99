//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/storage/storagetest"
)

func TestFilesInACloudRoot(t *testing.T) {
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		site := newSite(t)
		site.root = store.URL()
		s := site.startServer()
		large := strings.Repeat("1234567,a\n", 2_000_000) // several parts
		s.expect(201, `"folder":true`, "POST", "/folders", `{"path": "/z"}`)
		s.expect(409, "exists already", "POST", "/folders", `{"path": "/z"}`)
		for name, text := range map[string]string{"/b%41 +é.csv": "n,k\n1,a\n", "/empty.csv": "", "/y/large.csv": large} {
			s.expect(201, "", "PUT", contentOf(name), text)
			if _, got := s.expect(200, "", "GET", contentOf(name), ""); got != text {
				t.Errorf("%s comes back with %d bytes of %d", name, len(got), len(text))
			}
		}
		if got, want := s.paths("/"), []string{"/y", "/z", "/b%41 +é.csv", "/empty.csv"}; !slices.Equal(got, want) {
			t.Errorf("listed %q, want %q", got, want)
		}
		s.expect(206, "567,a", "GET", contentOf("/y/large.csv"), "", "Range", "bytes=19999994-")
		s.expect(404, "", "GET", contentOf("/none.csv"), "")
		s.expect(404, "", "GET", "/files?path=/none", "")
		s.expect(200, `["1234567","a"]`, "GET", "/files/preview?path=/y/large.csv", "")
		s.expect(409, "exists already", "PUT", contentOf("/empty.csv"), "one")
		s.expect(201, `"size":3`, "PUT", contentOf("/empty.csv")+"&overwrite=true", "one")

		// A store keeps times in seconds, so this may be replaced within one.
		_, text := s.expect(201, "", "POST", "/links", `{"path": "/empty.csv"}`)
		link := parse[api.Link](text).URL
		s.expect(200, "one", "GET", link, "", "Authorization", "")
		s.expect(201, "", "PUT", contentOf("/empty.csv")+"&overwrite=true", "two")
		s.expect(410, "has changed", "GET", link, "", "Authorization", "")
	})
}

func TestMalformedRequestsAreRefusedRatherThanGuessed(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer("--host", "*.example.test")
	s.expect(400, "%3B", "GET", "/files?path=/a;b", "")
	s.expect(400, "%25", "GET", "/jobs?name=100%", "")
	s.expect(400, "not UTF-8", "POST", "/check", "{\"script\": \"DECLARE @s = \\\"caf\xE9\\\";\"}")
	s.expect(400, "more follows", "POST", "/folders", `{"path": "/a"}}`)
	s.expect(200, "", "GET", "/jobs", "", "Host", "usql.example.test")
	s.expect(403, "--host", "GET", "/jobs", "", "Host", "a.usql.example.test")
}
