package config

import (
	"net/url"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/storage"
)

// FuzzSettings reads a usql.toml and the locations in it, and checks that nothing shows a secret.
func FuzzSettings(f *testing.F) {
	f.Add("data-root = \"${LAKE:-lake}\"\n[mounts]\n\"adl://a\" = \"abfss://c@a.dfs.core.windows.net/x%20y?sv=1&sig=2\"\n'D:\\data' = 's3://b/p'", "a/b+c")
	f.Add("[connections]\nw = \"postgres://u:${PASSWORD}@h/d\"\nf = 'sqlite://$${x}.db'\n[spark.clusters.a]\nmaster = 'yarn'\nconf = {a = 'b'}", "p%41@?#")
	f.Add("", "b??")
	f.Fuzz(func(t *testing.T, text, odd string) {
		secret := "s3cret" + odd + "s3cret"
		if file, err := parse("/project/usql.toml", []byte(text), func(*File) {}); err == nil {
			for _, location := range file.Mounts {
				checkLocation(t, location)
			}
		}
		checkLocation(t, "s3://"+odd)
		for _, location := range []string{"s3://key:" + secret + "@bucket/a", "az://c/a?sig=" + secret, "s3://key:" + secret + "@b?sig=" + secret} {
			_, _, err := storage.SplitURL(location)
			if shown := storage.Redact(location); strings.Contains(shown, "s3cret") || err != nil && strings.Contains(err.Error(), "s3cret") {
				t.Fatalf("%q is shown as %q, with %v", location, shown, err)
			}
		}
		address, err := url.Parse("postgres://u:" + escapePassword(url.PathEscape(odd)) + "@h/d")
		if password, _ := address.User.Password(); err != nil || password != odd {
			t.Fatalf("the password %q became %q", odd, password)
		}
	})
}

// checkLocation checks that a URL's parts lead back to the same place.
func checkLocation(t *testing.T, location string) {
	top, path, err := storage.SplitURL(location)
	if err != nil {
		return
	}
	if againTop, againPath, err := storage.SplitURL(storage.Join(top, path)); err != nil || againTop != top || againPath != path {
		t.Fatalf("%q is %q in %q, and once joined %q in %q, %v", location, path, top, againPath, againTop, err)
	}
}
