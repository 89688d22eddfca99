package spread

import (
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// Opened is the files of a data root that a task has opened: inputs, models and resources.
// Many tasks open one file, each in its own time, so the driver checks that all saw one version.
type Opened struct {
	mutex sync.Mutex
	files []version
}

type version struct{ Path, Version string }

// Watch starts to note what is opened in a root.
func Watch(root *storage.Root) *Opened {
	o := &Opened{}
	root.OnOpen(func(path, seen string) {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.files = append(o.files, version{path, seen})
	})
	return o
}

func (o *Opened) list() []version {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.Clone(o.files)
}

// versions has, for each path, the version that was reported first.
type versions map[string]string

func (v versions) check(opened []version) error {
	for _, file := range opened {
		if first, known := v[file.Path]; known && first != file.Version {
			return diag.Errorf(diag.Span{}, "%s changed while the cluster was reading it, so nothing was written", diag.Quote(storage.Spell(file.Path))).
				WithFix("run the job again, once the file is complete")
		}
		v[file.Path] = file.Version
	}
	return nil
}
