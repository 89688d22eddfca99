package engine

import (
	"context"
	"fmt"
	"slices"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/storage"
)

// readCatalog lets read see one version of the catalog. Nothing holds that
// version, so if it is reclaimed meanwhile, read starts again with the newest.
func readCatalog(ctx context.Context, root *storage.Root, read func(*catalog.Snapshot) error) (err error) {
	const tries = 100
	for range tries {
		snapshot := catalog.Open(ctx, root.State())
		if err = read(snapshot); !snapshot.Superseded() {
			break
		}
	}
	return err
}

// holdCatalog keeps the files that the job reads, as long as its transaction lasts.
func (j *Job) holdCatalog(ctx context.Context, transaction *storage.Transaction) error {
	if !j.catalog.Used() {
		return nil
	}
	if current, err := j.update.Begin(ctx, transaction); current || err != nil {
		return err
	}
	fresh, err := j.compiled(ctx)
	if err == nil {
		*j = *fresh
	}
	return err
}

// withTableFormat adds the format of tables' files, which a script cannot name: exact Parquet.
func withTableFormat(options Options) *Options {
	options.Extractors = forTables(options.Extractors, "Extractors.Parquet", nil)
	options.Outputters = forTables(options.Outputters, "Outputters.Parquet", map[string]any{"exact": true})
	return &options
}

func forTables[T any](factories []format.Factory[T], name string, args map[string]any) []format.Factory[T] {
	build := func(columns []format.Column, options format.Options) (none T, err error) {
		i := slices.IndexFunc(factories, func(factory format.Factory[T]) bool { return factory.Name == name })
		if i < 0 {
			return none, fmt.Errorf("tables need %s among the engine's formats", name)
		}
		options.Args = args
		return factories[i].New(columns, options)
	}
	return append([]format.Factory[T]{{Name: model.Format, New: build}}, factories...)
}

// Catalog is one version of a data root's catalog.
type Catalog struct {
	snapshot *catalog.Snapshot
	draft    *model.Draft
}

// ReadCatalog hands the catalog to read, and writes nothing. If scripts change
// the catalog meanwhile, read may get an error, and is then called again.
func ReadCatalog(ctx context.Context, root *storage.Root, read func(Catalog) error) error {
	return readCatalog(ctx, root, func(snapshot *catalog.Snapshot) error {
		return read(Catalog{snapshot, model.NewDraft(snapshot)})
	})
}

// List returns the names directly within a database, a schema or the zero Name, in order.
// A database's assemblies follow its schemas.
func (c Catalog) List(parent model.Name) ([]model.Name, error) { return c.draft.Contents(parent) }

// Get returns an object, or nil. A table's Files are only totals.
func (c Catalog) Get(name model.Name) (*model.Object, error) { return c.draft.Get(name) }

// Files returns the Parquet files of a table that Get has given, with paths from the data root.
func (c Catalog) Files(table *model.Table) ([]model.File, error) {
	files := make([][]model.File, len(table.Files))
	for i, total := range table.Files {
		var err error
		if files[i], err = c.snapshot.Expand(total); err != nil {
			return nil, err
		}
	}
	return slices.Concat(files...), nil
}
