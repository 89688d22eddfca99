package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// These tests give the clients answers that the real services document, and that no emulator gives.

// reply answers a request whose method, URL and headers have some text.
type reply struct {
	to      string
	status  int
	body    string
	headers []string // names and values
}

func refused(to string, status int, code string) reply {
	return reply{to, status, "<Error><Code>" + code + "</Code></Error>", []string{"X-Ms-Error-Code", code}}
}

// scripted returns a store whose server gives these replies, in order, and all of them.
func scripted(t *testing.T, scheme string, replies ...reply) *cloud {
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		_, _ = io.Copy(io.Discard, r.Body)
		request := fmt.Sprint(r.Method, " ", r.URL, " ", r.Header)
		if r.URL.Query().Has("partNumber") { // parts come in any order
			fmt.Fprint(w, "<CopyPartResult><ETag>p</ETag></CopyPartResult>")
			return
		}
		if len(replies) == 0 || !strings.Contains(request, replies[0].to) {
			t.Errorf("got %s, with these replies left: %v", request, replies)
			w.WriteHeader(http.StatusTeapot)
			return
		}
		next := replies[0]
		for replies = replies[1:]; len(next.headers) > 0; next.headers = next.headers[2:] {
			w.Header().Set(next.headers[0], next.headers[1])
		}
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
	}))
	t.Cleanup(func() {
		if server.Close(); len(replies) > 0 {
			t.Errorf("nothing asked for %v", replies)
		}
	})
	return must(newCloud(t.Context(), scheme+"://lake?retries=3&endpoint="+server.URL))
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want an error with %q", err, phrase)
	}
}

func TestS3CopyNeedsItsResult(t *testing.T) {
	c := scripted(t, "s3", reply{to: "PUT", status: 200, body: "  "}, refused("PUT", 200, "InternalError"), refused("PUT", 409, "ConditionalRequestConflict"),
		reply{to: "PUT", status: 200, body: "<CopyObjectResult><ETag>e</ETag></CopyObjectResult>"}, refused("PUT", 200, "PreconditionFailed"))
	check(c.bucket.Copy(t.Context(), "a", "b", 1, object.Condition{}))
	if err := c.bucket.Copy(t.Context(), "a", "b", 1, object.Replacing("old")); !errors.Is(err, object.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestS3CopyInParts(t *testing.T) {
	const size = 300 << 20
	begin := reply{to: "uploads=", status: 200, body: "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>"}
	abort := reply{to: "DELETE", status: 204}
	t.Run("begins again after a conflict", func(t *testing.T) {
		c := scripted(t, "s3", begin, refused("POST", 409, "ConditionalRequestConflict"), abort, begin, reply{to: "POST", status: 200},
			reply{to: "POST", status: 200, body: "<CompleteMultipartUploadResult><ETag>e</ETag></CompleteMultipartUploadResult>"},
			reply{to: "GET", status: 200, body: "<ListMultipartUploadsResult/>"})
		check(c.bucket.Copy(t.Context(), "a", "b", size, object.Replacing("old")))
	})
	t.Run("does not take the old object for the new", func(t *testing.T) {
		c := scripted(t, "s3", begin, refused("POST", 500, "InternalError"), refused("POST", 404, "NoSuchUpload"),
			reply{"HEAD", 200, "", []string{"Content-Length", fmt.Sprint(size), "ETag", "old"}}, abort)
		wantError(t, c.bucket.Copy(t.Context(), "a", "b", size, object.Replacing("old")), "NoSuchUpload")
	})
}

func TestListingsAreWhole(t *testing.T) {
	s3Page := func(to, inner string) reply {
		return reply{to: to, status: 200, body: "<ListBucketResult><EncodingType>url</EncodingType>" + inner + "</ListBucketResult>"}
	}
	azurePage := func(to, inner string) reply {
		return reply{to: to, status: 200, body: "<EnumerationResults>" + inner + "</EnumerationResults>"}
	}
	for scheme, replies := range map[string][]reply{
		"s3": {
			{to: "GET", status: 200}, s3Page("GET", "<IsTruncated>true</IsTruncated>"), refused("GET", 400, "KMS.ThrottlingException"),
			s3Page("GET", "<IsTruncated>true</IsTruncated><NextContinuationToken>next</NextContinuationToken>"),
			s3Page("token=next", "<IsTruncated>false</IsTruncated><Contents><Key>a+%2B%01</Key><Size>1</Size></Contents>"),
		},
		"az": {
			{to: "GET", status: 200}, refused("GET", 503, "ServerBusy"), azurePage("GET", "<Blobs/><NextMarker>next</NextMarker>"),
			azurePage("marker=next", `<Blobs><Blob><Name Encoded="true">a%20%2B%01</Name></Blob></Blobs><NextMarker/>`),
		},
	} {
		if found, err := scripted(t, scheme, replies...).list(t.Context(), ".", ""); err != nil || len(found) != 1 || found[0].Name != "a +\x01" {
			t.Errorf("%s gave %v, %v", scheme, found, err)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for want, c := range map[string]*cloud{
		"restore-object":       scripted(t, "s3", refused("GET", 403, "InvalidObjectState")),
		"clock":                scripted(t, "s3", refused("GET", 403, "RequestTimeTooSkewed")),
		"archive tier":         scripted(t, "az", refused("GET", 409, "BlobArchived")),
		"did not send the ran": scripted(t, "s3", reply{"GET", 200, "rows", []string{"Transfer-Encoding", "chunked"}}),
	} {
		_, err := c.open(t.Context(), "a")
		if wantError(t, err, want); errors.Is(err, fs.ErrPermission) {
			t.Errorf("%v would pass for a lack of rights", err)
		}
	}
}

func TestS3GoesToTheBucketsRegion(t *testing.T) {
	region := []string{"X-Amz-Bucket-Region", "eu-south-1"}
	c := scripted(t, "s3", reply{"/us-east-1/", 400, "", region}, reply{"/eu-south-1/", 400, "", region})
	_, err := c.bucket.Stat(t.Context(), "a")
	wantError(t, err, "400")
}

func TestS3RenewsRefusedCredentials(t *testing.T) {
	var asked atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"AccessKeyId": "key%d", "SecretAccessKey": "s", "Token": "t", "Expiration": %q}`, asked.Add(1), time.Now().Add(6*time.Hour).Format(time.RFC3339))
	}))
	defer issuer.Close()
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", issuer.URL)
	c := scripted(t, "s3", refused("=key1/", 400, "ExpiredToken"), reply{to: "=key2/", status: 204})
	check(c.bucket.Delete(t.Context(), "a"))
}

func TestAzureNames(t *testing.T) {
	c := scripted(t, "az", reply{to: "/lake/new map[", status: 201})
	check(c.makeFolder(t.Context(), "new"))
	wantDiagnostic(t, c.checkName("Acme Inc./a.csv"), "ends in a dot")
	wantDiagnostic(t, c.checkName("a."), "ends in a dot")
	check(scripted(t, "s3").checkName("a."))
}

// caseless finds the files of a stage whatever their letter case, as most disks of Windows and macOS do.
type caseless struct{ changer }

func lowerProbe(name string) string {
	stage, probe, _ := strings.Cut(name, ".twins/")
	if probe == "" {
		return name
	}
	return stage + ".twins/" + strings.ToLower(probe)
}

func (c caseless) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return c.changer.OpenFile(lowerProbe(name), flag, perm)
}

func (c caseless) Mkdir(name string, perm fs.FileMode) error {
	return c.changer.Mkdir(lowerProbe(name), perm)
}

func TestOutputsThatDifferInCase(t *testing.T) {
	files, dir := tree{"East/a": "1", "east/a": "2", "EAST/A": "3"}, plant(t, tree{"probe": ""})
	root := open(t, dir)
	if _, err := os.Stat(filepath.Join(dir, "PROBE")); err != nil {
		check(write(t, root, files))
		files["probe"] = ""
		wantContents(t, root, files)
		root.store.(*disk).change = caseless{root.store.(*disk).change}
	}
	wantDiagnostic(t, write(t, root, files), "names the same file as another output")
}
