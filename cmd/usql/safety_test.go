//go:build unix

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/usql/usql/internal/need"
)

func TestTheFirstTokenIsShownOnceAndStoredHashed(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.environment = append(site.environment, "USQL_TOKEN=")
	first := site.startServer()
	setting := regexp.MustCompile(`USQL_TOKEN=\S{20,}`).FindString(first.printed)
	first.stop(syscall.SIGTERM)
	if second := site.startServer(); setting == "" || strings.Contains(second.printed, "USQL_TOKEN") {
		t.Fatalf("the starts printed %q and %q", first.printed, second.printed)
	}
	site.run(2, "set USQL_TOKEN", "job", "list")
	site.environment = append(site.environment, setting)
	site.run(0, "admin", "token", "list")
	check(filepath.WalkDir(site.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(string(must(os.ReadFile(path))), strings.TrimPrefix(setting, "USQL_TOKEN=")) {
			t.Errorf("%s has the token", path)
		}
		return err
	}))
}

func TestRequestsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer("--host", "Lake.example")
	signedIn, _ := s.request("POST", "/api/v1/session", `{"token": "`+adminToken+`"}`, "Authorization", "")
	cookie := signedIn.Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.Value, adminToken) {
		t.Errorf("the cookie is %s", cookie)
	}
	browser := []string{"Authorization", "", "Cookie", cookie.Name + "=" + cookie.Value}
	for _, c := range []struct {
		status             int
		method, path, body string
		headers            []string
	}{
		{200, "GET", "/api/v1/jobs", "", []string{"Host", "lake.example:443", "Origin", "https://lake.example:443"}},
		{403, "GET", "/healthz", "", []string{"Host", "rebound.example"}},
		{403, "GET", "/api/v1/jobs", "", []string{"Origin", "null"}},
		{403, "POST", "/api/v1/jobs", "{}", append(browser, "Origin", "http://127.0.0.1:1")},
		{401, "GET", "/api/v1/jobs", "", []string{"Authorization", "Bearer wrong"}},
		{401, "POST", "/api/v1/session", `{"token": ""}`, nil},
		{404, "GET", "/api/v1/nothing", "", nil},
		{405, "DELETE", "/api/v1/jobs", "", nil},
		{415, "POST", "/api/v1/jobs", "{}", []string{"Content-Type", "text/plain"}},
		{413, "POST", "/api/v1/session", strings.Repeat(" ", 5000), nil},
		{400, "POST", "/api/v1/jobs", `{"scripts": "x"}`, nil},
		{400, "POST", "/api/v1/jobs", `{"script": `, nil},
		{400, "GET", "/api/v1/jobs?limit=1001", "", nil},
		{400, "GET", "/api/v1/jobs?since=today", "", nil},
		{404, "GET", "/api/v1/jobs/none/events", "", nil},
		{200, "GET", "/api/v1/jobs", "", append(browser, "Origin", s.url)},
		{204, "DELETE", "/api/v1/session", "", browser},
		{401, "GET", "/api/v1/jobs", "", browser},
	} {
		response, body := s.request(c.method, c.path, c.body, c.headers...)
		if response.StatusCode != c.status || c.status >= 400 && !strings.HasPrefix(body, fmt.Sprintf(`{"status":%d,`, c.status)) {
			t.Errorf("%s %s with %q: got %d, want %d: %s", c.method, c.path, c.headers, response.StatusCode, c.status, body)
		}
	}
}

func TestScriptsCannotReachTheServersState(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.root = site.home // so that the default state directory is in it
	s := site.startServer()
	var database string
	check(filepath.WalkDir(site.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "server.db" {
			database = path
		}
		return err
	}))
	check(os.Symlink(must(filepath.Rel(site.root, database)), filepath.Join(site.root, "link")))
	for _, path := range []string{strings.TrimPrefix(database, site.root), "/link"} {
		s.run(1, ".usql", "submit", "--wait", writeFile(s.home, "read.job", `@r = EXTRACT line string FROM "`+path+`" USING Extractors.Tsv();
			OUTPUT @r TO "/copy" USING Outputters.Csv();`))
		s.run(1, ".usql", "submit", "--wait", writeFile(s.home, "write.job", strings.Replace(sums, `"/" + @out + ".csv"`, `"`+path+`"`, 1)))
	}
	s.run(0, "", "submit", "--wait", writeFile(s.home, "sums.usql", sums))
}

func TestNobodyReachesTheServersOwnFiles(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.root = site.home
	program := must(filepath.EvalSymlinks(must(os.Executable())))
	settings := writeFile(site.home, "in/prod.toml", fmt.Sprintf("# a password\n[mounts]\n'adl://bin' = %q\n", filepath.Dir(program)))
	writeFile(site.home, "in/usql.toml", "# a password\n")
	writeFile(site.home, "in/data.toml", "data\n")
	s := site.startServer("--config", settings, "--state-dir", "state")
	copying := func(from, to string) string {
		return writeFile(s.home, "copy.usql", `@r = EXTRACT line string FROM "`+from+`" USING Extractors.Tsv(); OUTPUT @r TO "`+to+`" USING Outputters.Tsv(quoting: false);`)
	}
	s.run(1, "out of reach", "submit", "--wait", copying("adl://bin/"+filepath.Base(program), "/copy"))
	for _, path := range []string{"/in/prod.toml", "/in/usql.toml", "/usql.toml", "/state/new"} {
		s.run(1, "out of reach", "submit", "--wait", copying(path, "/copy"))
		s.run(1, "out of reach", "submit", "--wait", copying("/in/data.toml", path))
		for _, method := range []string{"GET", "PUT"} {
			if response, text := s.request(method, "/api/v1/files/content?overwrite=true&path="+path, ""); response.StatusCode != 422 || !strings.Contains(text, "out of reach") {
				t.Errorf("%s %s got %s", method, path, text)
			}
		}
	}
	s.run(0, "", "submit", "--wait", copying("/in/{*}.toml", "/copy"))
	if got := string(must(os.ReadFile(filepath.Join(s.root, "copy")))); got != "data\r\n" {
		t.Errorf("a file set read %q", got)
	}
}

func TestUserCode(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	script := writeFile(site.home, "code.usql", strings.Replace(sums, `EXTERNAL @out = "sums"`, "@out = Mine.Code.Name()", 1))
	calls := filepath.Join(site.home, "calls")
	writeFile(site.home, "code.usql.cs", `namespace Mine { public static class Code { public static string Name() {
		System.IO.File.AppendAllText("`+calls+`", "x"); System.Console.WriteLine("from C#"); return "mine"; } } }`)
	refusing := site.startServer()
	site.run(1, "code.usql:1:", "submit", script)
	refusing.stop(syscall.SIGTERM)
	if testing.Short() {
		t.Skip("running user code is slow")
	}
	need.Programs(t, "dotnet")
	site.startServer("--allow-user-code")
	site.run(0, "from C#", "job", "logs", site.run(0, "/mine.csv", "submit", script, "--wait"))
	if got := string(must(os.ReadFile(calls))); got != "x" {
		t.Errorf("the code ran %d times, so checking the submission ran it too", len(got))
	}
}

func TestOtherAddressesNeedTLS(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.run(2, "needs TLS", "serve", "--listen", ":0")
	weak := *site
	weak.environment = append([]string{}, append(site.environment, "USQL_TOKEN=short")...)
	weak.run(2, "at least 16 characters", "serve", "--listen", "127.0.0.1:0", "--behind-tls-proxy")

	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(24 * time.Hour)}
	save := func(kind string, der []byte) string {
		return writeFile(site.home, kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	certificate := save("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)))
	s := site.startServer("--tls-cert", certificate, "--tls-key", save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))))
	s.run(3, "certificate", "submit", writeFile(s.home, "sums.usql", sums))
	if runtime.GOOS == "linux" { // elsewhere the system decides whom to trust
		s.environment = append(s.environment, "SSL_CERT_FILE="+certificate)
		s.run(0, "Done", "submit", "sums.usql", "--wait")
	}
}
