package engine

import (
	"maps"
	"path"
	"slices"

	"github.com/usql/usql/lang/bind"
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/spread"
)

// answers are what a compilation was told by a world that changes. A cluster's
// tasks compile the script with them, and so get the same plan whatever nodes
// it has. Each method wraps one source of answers; nil answers wrap nothing.
type answers struct {
	Job       bind.Job
	Files     map[string][]bind.FileInfo // empty if there is no such file
	Listings  [][]plan.File
	Described [][]describedColumn // of each remote source that was asked
	Constants [][]byte            // empty for one that must be evaluated again
	Sifted    []bind.Sifted

	given                                  bool // or else they are being recorded
	listings, described, constants, sifted int  // how many have been given
}

func (a *answers) job(job bind.Job) bind.Job {
	if a == nil {
		return job
	}
	if !a.given {
		a.Job = job
	}
	return a.Job
}

func (a *answers) evaluate(evaluate func(plan.Expr) (any, error)) func(plan.Expr) (any, error) {
	if a == nil {
		return evaluate
	}
	return func(e plan.Expr) (any, error) {
		of := []*types.Type{e.Type()}
		if _, literal := e.(*plan.Const); literal || !spread.Portable(e.Type()) {
			return evaluate(e)
		}
		if a.given {
			if a.constants++; a.constants > len(a.Constants) {
				return nil, errOtherPlan
			} else if packed := a.Constants[a.constants-1]; len(packed) > 0 {
				return spread.UnpackRow(of, packed)[0], nil
			}
			return evaluate(e)
		}
		value, err := evaluate(e)
		if a.Constants = append(a.Constants, nil); err == nil {
			a.Constants[len(a.Constants)-1] = spread.PackRow(of, []any{value})
		}
		return value, err
	}
}

func (a *answers) sift(sift sifter) sifter {
	if a == nil {
		return sift
	}
	return func(condition plan.Expr, keys []*plan.Column, partitions []model.Partition) bind.Sifted {
		if a.sifted++; a.given && a.sifted <= len(a.Sifted) {
			return a.Sifted[a.sifted-1]
		}
		sifted := sift(condition, keys, partitions)
		a.Sifted = append(a.Sifted, sifted)
		return sifted
	}
}

// list leaves tables to the catalog, whose version is pinned.
func (a *answers) list(list func(*plan.Extract) ([]plan.File, error)) func(*plan.Extract) ([]plan.File, error) {
	return func(extract *plan.Extract) ([]plan.File, error) {
		switch {
		case a == nil || extract.Stored != nil:
			return list(extract)
		case !a.given:
			files, err := list(extract)
			a.Listings = append(a.Listings, abridge(files))
			return files, err
		case a.listings == len(a.Listings):
			return nil, errOtherPlan
		}
		a.listings++
		return a.Listings[a.listings-1], nil
	}
}

// abridge keeps what plans depend on: whether the files are few, and the bytes
// that have each extension. A task is told its own files apart.
func abridge(files []plan.File) (abridged []plan.File) {
	const few = 16
	rest := map[string]int64{}
	for i, file := range files {
		if i < few {
			abridged = append(abridged, plan.File{Path: file.Path, Size: file.Size})
		} else {
			rest[path.Ext(file.Path)] += file.Size
		}
	}
	for _, extension := range slices.Sorted(maps.Keys(rest)) {
		abridged = append(abridged, plan.File{Path: extension, Size: rest[extension]})
	}
	return abridged
}

func (a *answers) files(files bind.Files) bind.Files {
	if a == nil {
		return files
	}
	return answeredFiles{files, a}
}

type answeredFiles struct {
	bind.Files
	answers *answers
}

func (f answeredFiles) Stat(path string) (*bind.FileInfo, error) {
	found, known := f.answers.Files[path]
	if !known {
		info, err := f.Files.Stat(path)
		if err != nil || f.answers.given {
			return info, err
		}
		if info != nil {
			found = []bind.FileInfo{*info}
		}
		f.answers.Files[path] = found
	}
	if len(found) == 0 {
		return nil, nil
	}
	return &found[0], nil
}

// formats spares a task the checks of remote formats, whose addresses it gets only if it must use them.
func (a *answers) formats(all formats) bind.Formats {
	if a == nil || !a.given {
		return all
	}
	return fileFormats{all}
}

type fileFormats struct{ formats }

func (f fileFormats) CheckExtractor(call plan.Format, columns []*plan.Column) error {
	if factoryNamed(f.options.Extractors, call.Name).Remote {
		return nil
	}
	return f.formats.CheckExtractor(call, columns)
}

func (f fileFormats) CheckOutputter(call plan.Format, columns []*plan.Column) error {
	if factoryNamed(f.options.Outputters, call.Name).Remote {
		return nil
	}
	return f.formats.CheckOutputter(call, columns)
}

func (a *answers) remotes(remotes bind.Remotes) bind.Remotes {
	if a == nil {
		return remotes
	}
	return answeredRemotes{remotes, a}
}

type answeredRemotes struct {
	bind.Remotes
	answers *answers
}

type describedColumn struct{ Name, Type string }

func (r answeredRemotes) Columns(call plan.Format, name string) (columns []model.Column, err error) {
	a := r.answers
	if !a.given {
		var described []describedColumn
		columns, err = r.Remotes.Columns(call, name)
		for _, column := range columns {
			described = append(described, describedColumn{column.Name, model.SpellType(column.Type)})
		}
		a.Described = append(a.Described, described)
		return columns, err
	}
	if a.described++; a.described > len(a.Described) {
		return nil, errOtherPlan
	}
	for i, column := range a.Described[a.described-1] {
		columns = append(columns, model.Column{ID: i + 1, Name: column.Name, Type: catalog.ParseType(column.Type)})
	}
	return columns, nil
}
