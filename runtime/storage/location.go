package storage

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/runtime/storage/internal/azure"
	"github.com/usql/usql/runtime/storage/internal/object"
	"github.com/usql/usql/runtime/storage/internal/s3"
)

// IsURL reports whether a location starts with a scheme and "://", and so is no local path.
func IsURL(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`)
}

// Redact returns a location that can be shown: a URL loses its query and any password.
func Redact(location string) string {
	if !IsURL(location) {
		return location
	}
	scheme, rest, _ := strings.Cut(location, "://")
	rest, query, _ := strings.Cut(rest, "?")
	// A secret key may hold slashes, so what follows a colon is kept only if it is a port.
	authority, _, _ := strings.Cut(rest, "/")
	if _, after, _ := strings.Cut(authority, ":"); strings.Trim(after, "0123456789") != "" || strings.HasSuffix(authority, ":") {
		if strings.Contains(query, "@") {
			return scheme + "://***" // the ? may be part of the password
		}
		rest = rest[strings.LastIndex(rest, "@")+1:]
	}
	return scheme + "://" + rest
}

// LocationError says that a data root or a mount is written wrongly.
type LocationError struct{ Location, Reason, Fix string }

func (e *LocationError) Error() string {
	return fmt.Sprintf("%s %s\n  fix: %s", shorten(Redact(e.Location)), e.Reason, e.Fix)
}

// address is a URL of a folder in an object store.
type address struct {
	scheme, authority string
	prefix            string // unescaped, with no slash at either end
	query             string
}

const storeForms = "write s3://BUCKET/PREFIX, az://CONTAINER/PREFIX or abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PREFIX"

func parseAddress(location string) (a address, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	rest, a.query, _ = strings.Cut(rest, "?")
	a.authority, rest, _ = strings.Cut(rest, "/")
	a.scheme, a.prefix = strings.ToLower(scheme), path.Clean("/" + unescape(rest))[1:]
	name, host, hasHost := strings.Cut(a.authority, "@")
	switch {
	case a.service() == "":
		return a, &LocationError{location, "is not in a store that usql knows", storeForms}
	case strings.Contains(a.authority, ":"):
		return a, &LocationError{location, "has a port or a password", "give a server as ?endpoint=http://HOST:PORT, and credentials in the environment"}
	case name == "" || hasHost != a.namesAccount() || hasHost && host == "":
		return a, &LocationError{location, "does not name a bucket or a container", storeForms}
	}
	return a, nil
}

func (a address) service() string {
	switch {
	case a.scheme == "s3" || a.scheme == "s3a":
		return "s3"
	case a.scheme == "az" || a.namesAccount():
		return "azure"
	}
	return ""
}

func (a address) namesAccount() bool {
	return slices.Contains([]string{"abfss", "abfs", "wasbs", "wasb"}, a.scheme)
}

// url returns the address of a path under the prefix, without the query.
func (a address) url(name string) string {
	escaped := url.URL{Path: path.Join("/", a.prefix, name)}
	return a.scheme + "://" + a.authority + strings.TrimSuffix(escaped.EscapedPath(), "/")
}

// at returns the location of a path under the prefix.
func (a address) at(name string) string {
	if a.query == "" {
		return a.url(name)
	}
	return a.url(name) + "?" + a.query
}

// SplitURL cuts the URL of a file or a folder into the location of its bucket or container, and its path there.
func SplitURL(location string) (top, path string, err error) {
	a, err := parseAddress(location)
	path, a.prefix = a.prefix, ""
	return a.at(""), path, err
}

// Join returns the location of a path in a local folder or under a store's URL.
func Join(location, path string) string {
	if a, err := parseAddress(location); err == nil {
		return a.at(path)
	}
	return filepath.Join(location, filepath.FromSlash(path))
}

// options are what a URL's query says.
type options struct {
	values    url.Values // those not yet taken
	retries   int
	anonymous bool
	endpoint  string
}

func (o *options) take(name string) string {
	defer o.values.Del(name)
	return o.values.Get(name)
}

func (a address) options() (o options, err error) {
	wrong := func(what, fix string) error { return &LocationError{a.url(""), "has " + what, fix} }
	if o.values, err = url.ParseQuery(a.query); err != nil {
		return o, wrong("a query that cannot be read", "write it as ?NAME=VALUE&NAME=VALUE")
	}
	if o.retries = object.DefaultRetries; o.values.Has("retries") {
		if o.retries, err = strconv.Atoi(o.take("retries")); err != nil || o.retries < 0 {
			return o, wrong("a wrong number of retries", "give a number from 0 up")
		}
	}
	if o.values.Has("anonymous") {
		if o.anonymous, err = strconv.ParseBool(o.take("anonymous")); err != nil {
			return o, wrong("a wrong value for anonymous", "write anonymous=true")
		}
	}
	if o.endpoint = o.take("endpoint"); o.endpoint != "" {
		if parsed, err := url.Parse(o.endpoint); err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return o, wrong("a wrong endpoint", "write it as endpoint=https://HOST:PORT")
		}
	}
	return o, nil
}

// connect makes no request.
func (a address) connect(ctx context.Context) (*object.Bucket, error) {
	o, err := a.options()
	if err != nil {
		return nil, err
	}
	connect := a.connectAzure
	if a.service() == "s3" {
		connect = a.connectS3
	}
	client, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	return object.NewBucket(client, o.retries), nil
}

// unknownOption does not name it, since it may be the end of a secret.
func (a address) unknownOption(known string) error {
	return &LocationError{a.url(""), "has an option that usql does not know", "choose from endpoint, anonymous, retries, " + known}
}

func (a address) connectS3(ctx context.Context, o options) (object.Client, error) {
	settings := s3.Options{Endpoint: o.endpoint, Region: o.take("region"), Profile: o.take("profile"), Anonymous: o.anonymous}
	if len(o.values) > 0 {
		return nil, a.unknownOption("region and profile")
	}
	return s3.Connect(ctx, a.authority, settings)
}

func (a address) connectAzure(_ context.Context, o options) (object.Client, error) {
	container, host, _ := strings.Cut(a.authority, "@")
	account := azure.Account{Name: o.take("account"), Endpoint: o.endpoint, Anonymous: o.anonymous}
	if host != "" {
		account.Name, host, _ = strings.Cut(host, ".")
		_, account.Suffix, _ = strings.Cut(host, ".") // after dfs or blob
	}
	if len(o.values) > 0 && !o.values.Has("sig") {
		return nil, a.unknownOption("account and a shared access signature")
	}
	account.Signature = o.values.Encode()
	account, err := account.Complete(os.Getenv)
	if err != nil {
		return nil, err
	}
	return azure.Connect(container, account)
}

func (c Config) addresses() (all []address) {
	for _, location := range append(slices.Collect(maps.Values(c.Mounts)), c.DataRoot) {
		if a, err := parseAddress(location); err == nil {
			all = append(all, a)
		}
	}
	return all
}

// Buffers is about how many bytes its object stores hold while a job reads and writes them, and 0 if it has none.
func (c Config) Buffers() int64 {
	if len(c.addresses()) == 0 {
		return 0
	}
	return object.Buffers()
}

// Variables names the environment variables that are set, and from which its stores may take endpoints and credentials.
func (c Config) Variables() (names []string) {
	prefixes := map[string]string{"s3": "AWS_", "azure": "AZURE_"}
	addresses := c.addresses()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc(addresses, func(a address) bool { return strings.HasPrefix(name, prefixes[a.service()]) }) {
			names = append(names, name)
		}
	}
	return names
}
