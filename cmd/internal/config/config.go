// Package config reads usql.toml, the settings of a project.
//
// In what it returns, variables are expanded and local paths are absolute, so a
// File means the same in any process. Its values may hold passwords, and no
// error repeats one.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/usql/usql/runtime/storage"
)

// Name is the file that Find looks for.
const Name = "usql.toml"

// File is a project's settings. A new table is a new field: each string in it is
// expanded, and made absolute too if its field has the tag path:"true".
type File struct {
	// Path is where it was read from, or "" if there is no file.
	Path string `toml:"-"`
	// DataRoot is a folder or a URL, or "" for the current folder.
	DataRoot string `toml:"data-root" path:"true"`
	// Mounts maps the start of a URL or a drive path in a script to a folder or a URL.
	Mounts map[string]string `toml:"mounts" path:"true"`
	// Private is what a server keeps from its scripts and clients, as in storage.Config.
	Private []string `toml:"-"`
	// Connections has the address of each database by name.
	Connections map[string]string `toml:"connections"`
	// Unusable says why a connection is not among those. That concerns only the scripts that use it.
	Unusable map[string]string `toml:"-"`
	// Spark has the settings of every application that --spark starts.
	Spark struct {
		Conf map[string]string `toml:"conf"`
		// Clusters are those that the jobs of a server can name.
		Clusters map[string]Cluster `toml:"clusters"`
	} `toml:"spark"`
}

// Storage says where the data is.
func (f *File) Storage() storage.Config {
	return storage.Config{DataRoot: f.DataRoot, Mounts: f.Mounts, Private: f.Private}
}

// Connection returns the address of a database, or "" if none has the name.
func (f *File) Connection(name string) (string, error) {
	if reason, ok := f.Unusable[name]; ok {
		return "", fmt.Errorf("%s: connections.%s: %s", f.Path, name, reason)
	}
	return f.Connections[name], nil
}

// Find reads the nearest usql.toml at or above a folder. Without one, the File is empty.
// It refuses a stranger's, such as anyone can leave in /tmp, which could send data and secrets anywhere.
func Find(start string) (*File, error) { return find(start, func(*File) {}) }

// FindStorage is Find for the data root and the mounts alone. So the variables
// that the other settings name, such as passwords, need not be set.
func FindStorage(start string) (*File, error) {
	return find(start, func(f *File) { *f = File{DataRoot: f.DataRoot, Mounts: f.Mounts, Private: f.Private} })
}

func find(start string, narrow func(*File)) (*File, error) {
	folder, err := filepath.Abs(start)
	for ; err == nil; folder = filepath.Dir(folder) {
		path := filepath.Join(folder, Name)
		if found, err := os.Lstat(path); err == nil && isStrangers(found, start) {
			return nil, fmt.Errorf("%s belongs to another user\n  fix: if you trust it, name it with --config; else put a %s of your own in this folder", path, Name)
		} else if err == nil {
			return read(path, narrow)
		}
		if filepath.Dir(folder) == folder {
			return &File{}, nil
		}
	}
	return nil, err
}

// Read reads the file at path.
func Read(path string) (*File, error) { return read(path, func(*File) {}) }

// read lets narrow drop settings before they are expanded.
func read(path string, narrow func(*File)) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text, narrow)
}

func parse(path string, text []byte, narrow func(*File)) (*File, error) {
	f := &File{}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(f); err != nil {
		return nil, explain(path, err)
	}
	narrow(f)
	unusable := f.takeUnusable()
	if err := cmp.Or(complete(reflect.ValueOf(f).Elem(), setting{folder: filepath.Dir(path)}), f.checkClusters()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for name, address := range f.Connections {
		f.Connections[name] = absoluteDatabase(filepath.Dir(path), address)
	}
	f.Path, f.Unusable = path, unusable
	return f, nil
}

// takeUnusable removes the connections that cannot be expanded, and says why.
func (f *File) takeUnusable() (reasons map[string]string) {
	for name, address := range f.Connections {
		if _, err := expand(address); err != nil {
			if reasons == nil {
				reasons = map[string]string{}
			}
			reasons[name] = err.Error()
			delete(f.Connections, name)
		}
	}
	return reasons
}

func readText(path string) ([]byte, error) {
	const largest = 1 << 20
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the configuration file %s does not exist", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > largest:
		return nil, fmt.Errorf("%s is not a configuration file of at most 1 MiB", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

// explain places a decoder's error. It does not quote the line, which may hold a password.
func explain(path string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		unknown := &strict.Errors[0]
		line, column := unknown.Position()
		return fmt.Errorf("%s:%d:%d: there is no setting %s\n  fix: %s", path, line, column, strings.Join(unknown.Key(), "."), choices(unknown.Key()))
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case strings.Contains(message, "escape"):
		message += "\n  fix: put a Windows path in single quotes, as in 'D:\\data'"
	case strings.HasPrefix(message, "cannot decode TOML"):
		found, _, _ := strings.Cut(strings.TrimPrefix(message, "cannot decode TOML "), " ")
		message = "this setting takes no " + found + "\n  fix: put text in quotes, and a mount's name too"
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return fmt.Errorf("%s:%d:%d: %s", path, line, column, message)
	}
	return fmt.Errorf("%s: %s", path, message)
}

// choices lists the settings of the table that lacks a key.
func choices(key toml.Key) string {
	table := reflect.TypeFor[File]()
	for _, name := range key {
		for field := range table.Fields() {
			inner := field.Type
			if inner.Kind() == reflect.Map { // of named tables
				inner = inner.Elem()
			}
			if keyOf(field) == name && inner.Kind() == reflect.Struct {
				table = inner
			}
		}
	}
	var names []string
	for field := range table.Fields() {
		if name := keyOf(field); name != "-" {
			names = append(names, name)
		}
	}
	return "choose from " + strings.Join(names, ", ")
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return name
}
