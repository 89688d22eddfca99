// Package storagetest gives tests object stores on loopback: Azurite for Azure,
// and SeaweedFS for S3. Each starts when it is first used, once for the process.
//
// A package that uses it calls Main from its TestMain. A test is skipped under
// -short, and if its server is not on PATH, unless USQL_CI=1 is set.
package storagetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
)

// The servers know only these credentials.
const (
	Account   = "usqltest"
	AzureKey  = "YXp1cmUta2V5LW9mLXRoZS10ZXN0cw=="
	AccessKey = "access-key-of-the-tests"
	SecretKey = "secret-key-of-the-tests"
	bucket    = "lake"
)

// Main runs the tests with Isolate, stops the servers, and returns the exit code.
func Main(m *testing.M) int {
	Isolate()
	defer Stop()
	return m.Run()
}

// Isolate replaces all cloud settings in the environment by the servers' keys, so
// that neither this process nor its children look for other credentials.
func Isolate() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") {
			_ = os.Unsetenv(name)
		}
	}
	const nowhere = "http://127.0.0.1:1" // for a URL that names no endpoint
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL": nowhere,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AZURE_STORAGE_CONNECTION_STRING": "AccountName=" + Account + ";AccountKey=" + AzureKey + ";BlobEndpoint=" + nowhere + "/" + Account,
		"AZURE_TOKEN_CREDENTIALS":         "EnvironmentCredential", // and never a managed identity
	} {
		_ = os.Setenv(name, value)
	}
}

// Stop stops the servers that have started.
func Stop() {
	azurite.stop()
	seaweed.stop()
}

// Store is a new, empty folder in an object store.
type Store struct {
	testing.TB
	server *server
	prefix string
}

// S3 returns the URL of a new, empty data root in SeaweedFS.
func S3(t testing.TB) string { return NewS3(t).URL() }

// NewAzure returns a folder in Azurite.
func NewAzure(t testing.TB) Store { return newStore(t, azurite) }

// NewS3 returns a folder in SeaweedFS.
func NewS3(t testing.TB) Store { return newStore(t, seaweed) }

// Each runs a test on each kind of store, in parallel.
func Each(t *testing.T, test func(t *testing.T, store Store)) {
	for name, s := range map[string]*server{"azure": azurite, "s3": seaweed} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newStore(t, s))
		})
	}
}

func newStore(t testing.TB, s *server) Store {
	t.Helper()
	if testing.Short() {
		t.Skip("object stores are slow to start")
	}
	need.Programs(t, s.program)
	if os.Getenv("AWS_ACCESS_KEY_ID") != AccessKey {
		t.Fatal("TestMain must call storagetest.Main")
	}
	if err := s.start(); err != nil {
		t.Fatal(err)
	}
	return Store{t, s, ""}.Another()
}

// Another returns another empty folder in the same store.
func (s Store) Another() Store {
	s.prefix = "t" + strings.ToLower(rand.Text()[:12]) + "/data root"
	return s
}

// URL is the folder as a data root. It names the endpoint; the keys are in the environment.
func (s Store) URL() string { return s.urlAt(s.server.address) }

// Path returns the URL of a file or a folder in the folder.
func (s Store) Path(name string) string {
	s.prefix += "/" + name
	return s.URL()
}

func (s Store) urlAt(address string) string {
	folder := url.URL{Scheme: s.server.scheme, Host: bucket, Path: "/" + s.prefix}
	return folder.String() + "?endpoint=" + s.server.endpoint(address)
}

// IsS3 tells the two kinds apart.
func (s Store) IsS3() bool { return s.server == seaweed }

// Put writes an object as another program would. Its key need not be a valid path.
func (s Store) Put(key string, data []byte, metadata map[string]string) {
	s.Helper()
	s.check(s.server.sdk.put(context.Background(), s.prefix+"/"+key, data, metadata))
}

// Keys lists all the objects in the folder, those in .usql too, in order.
func (s Store) Keys() []string {
	s.Helper()
	keys, err := s.server.sdk.keys(context.Background(), s.prefix+"/")
	s.check(err)
	return keys
}

// OpenUploads lists the keys of the multipart uploads that are neither completed nor aborted. Azure has none.
func (s Store) OpenUploads() []string {
	s.Helper()
	keys, err := s.server.sdk.uploads(context.Background(), s.prefix+"/")
	s.check(err)
	return keys
}

func (s Store) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}
