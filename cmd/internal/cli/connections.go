package cli

import (
	"net/url"
	"os"
	"path/filepath"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// connection is the format.Connections of usql.toml.
func (p *project) connection(name string) (string, error) {
	settings, err := p.settings()
	if err != nil {
		return "", err
	}
	return settings.Connection(name)
}

// scratchConnections gives a test case a SQLite database of its own for every name, so that no test changes a real one.
func scratchConnections(root string) format.Connections {
	return func(name string) (string, error) {
		folder := filepath.Join(root, storage.StateFolder, "test-databases")
		return "sqlite:" + filepath.Join(folder, url.QueryEscape(name)+".db"), os.MkdirAll(folder, 0o777)
	}
}
