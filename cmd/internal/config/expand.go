package config

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/usql/usql/runtime/storage"
)

// setting is a place in a File.
type setting struct {
	key    string
	isPath bool
	folder string // the file's own
}

func (s setting) inner(key string) setting {
	s.key = strings.TrimPrefix(s.key+"."+key, ".")
	return s
}

// complete expands every string in a value, and makes its paths absolute. It
// comes after decoding, so that a variable's text is never read as TOML.
func complete(v reflect.Value, at setting) (err error) {
	switch v.Kind() {
	case reflect.String:
		text, err := expand(v.String())
		if err != nil {
			return fmt.Errorf("%s: %w", at.key, err)
		}
		if at.isPath && text == "" && v.String() != "" {
			return fmt.Errorf("%s: %s is empty\n  fix: set it to a path", at.key, v.String())
		}
		if at.isPath && text != "" && !storage.IsURL(text) {
			text = absolute(at.folder, text)
		}
		v.SetString(text)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if inner := at.inner(keyOf(field)); field.IsExported() {
				inner.isPath = field.Tag.Get("path") == "true"
				err = cmp.Or(err, complete(value, inner))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			err = cmp.Or(err, complete(v.Index(i), at))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			entry := reflect.New(v.Type().Elem()).Elem()
			entry.Set(v.MapIndex(key))
			err = cmp.Or(err, complete(entry, at.inner(key.String())))
			v.SetMapIndex(key, entry)
		}
	}
	return err
}

// expand replaces ${NAME} and ${NAME:-default}. $${ stands for ${, and any other $ for itself.
func expand(text string) (string, error) {
	var done strings.Builder
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return done.String() + text, nil
		}
		if strings.HasSuffix(before, "$") {
			done.WriteString(before + "{")
			text = after
			continue
		}
		reference, rest, closed := strings.Cut(after, "}")
		name, fallback, hasFallback := strings.Cut(reference, ":-")
		if !closed || name == "" || strings.ContainsFunc(name, notInName) {
			return "", fmt.Errorf("${ starts no variable\n  fix: write ${NAME}, or $${ for the characters themselves")
		}
		value, set := os.LookupEnv(name)
		if !set && !hasFallback {
			return "", fmt.Errorf("the environment variable %s is not set\n  fix: set it, or give a default, as in ${%s:-value}", name, name)
		}
		done.WriteString(before)
		if value = cmp.Or(value, fallback); isPassword(done.String(), rest) {
			value = escapePassword(value)
		}
		done.WriteString(value)
		text = rest
	}
}

// isPassword reports whether what stands between two texts is the whole password of a URL.
func isPassword(before, after string) bool {
	_, user, isURL := strings.Cut(before, "://")
	return isURL && strings.HasSuffix(user, ":") && !strings.ContainsAny(user, "/?") && strings.HasPrefix(after, "@")
}

// escapePassword takes a password as it is or as a URL has it. A % that starts no escape makes it the first.
func escapePassword(password string) string {
	if plain, err := url.PathUnescape(password); err == nil {
		password = plain
	}
	return url.User(password).String()
}

func notInName(c rune) bool {
	return c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
}

func absolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// absoluteDatabase makes the path in sqlite:PATH or sqlite://PATH absolute, and leaves other addresses alone.
func absoluteDatabase(folder, address string) string {
	const scheme = "sqlite:"
	path, ok := strings.CutPrefix(address, scheme)
	if path = strings.TrimPrefix(path, "//"); !ok || path == "" || path[0] == ':' {
		return address
	}
	return scheme + absolute(folder, path)
}
