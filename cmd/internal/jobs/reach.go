package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/usql/usql/internal/transit"
	"github.com/usql/usql/runtime/storage"
)

// outOfReach refuses settings that would lead a script to the server's own
// database: a mount of the hidden folder itself, or a connection to it.
func (s *Service) outOfReach() error {
	for name, address := range s.Settings.Connections {
		path, isSQLite := strings.CutPrefix(address, "sqlite:")
		if path, _, _ = strings.Cut(path, "?"); isSQLite && s.db.file != "" && resolved(path) == resolved(s.db.file) || samePostgres(address, s.Database) {
			return fmt.Errorf("the connection %s leads to the server's own database, which scripts must not reach; give the server a database of its own", name)
		}
	}
	for _, place := range append(slices.Collect(maps.Values(s.Settings.Mounts)), s.Settings.DataRoot) {
		if s.db.file == "" || storage.IsURL(place) {
			continue
		}
		if path, err := filepath.Rel(resolved(place), resolved(s.db.file)); err == nil && filepath.IsLocal(path) && !slices.Contains(strings.Split(filepath.ToSlash(path), "/"), storage.StateFolder) {
			return fmt.Errorf("scripts could reach the server's database through %s; choose another --state-dir", place)
		}
	}
	return nil
}

// resolved is a path without links, if it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// samePostgres reports whether two addresses are, as far as they tell, of one database.
func samePostgres(a, b string) bool {
	identify := func(address string) string {
		if !strings.HasPrefix(address, "postgres") {
			return ""
		}
		config, err := pgconn.ParseConfig(address)
		if err != nil {
			return ""
		}
		if transit.IsLocal(config.Host) {
			config.Host = "localhost"
		}
		return fmt.Sprintln(strings.ToLower(config.Host), config.Port, cmp.Or(config.Database, config.User)) // the server's default
	}
	return identify(a) != "" && identify(a) == identify(b)
}
