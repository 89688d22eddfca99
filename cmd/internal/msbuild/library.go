package msbuild

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Library is the input of one assembly.
type Library struct {
	// Name is what the first input is called, or its project's AssemblyName.
	Name                string
	Sources, References []string
	// Absent has the packages, projects and DLLs that a project names and that are not in References.
	Absent []string
}

// Gather reads inputs: projects, folders of C# files, single ones, and DLLs to refer to.
func Gather(paths []string) (*Library, error) {
	l := &Library{}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case err != nil:
		case info.IsDir():
			whole, _ := filepath.Abs(path) // it names "." too
			l.Name = cmp.Or(l.Name, filepath.Base(whole))
			err = l.addFolder(path)
		case extension == ".csproj":
			err = l.addProject(path)
		case extension == ".cs":
			l.Name = cmp.Or(l.Name, stem(path))
			l.Sources = append(l.Sources, filepath.Clean(path))
		case extension == ".dll":
			l.References = append(l.References, path)
		default:
			err = fmt.Errorf("%s is not a folder, or a .csproj, .cs or .dll file", path)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(l.Sources)
	l.Sources = slices.Compact(l.Sources)
	l.Absent = slices.DeleteFunc(l.Absent, func(name string) bool {
		return slices.Contains([]string{"Newtonsoft.Json", "Microsoft.Analytics.Interfaces", "Microsoft.Analytics.Types"}, name) || // always there
			slices.ContainsFunc(l.References, func(path string) bool { return strings.EqualFold(stem(path), name) })
	})
	return l, nil
}

// stem returns a file's name without its folder and extension.
func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (l *Library) addFolder(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == folder:
		case entry.IsDir() && (entry.Name() == "bin" || entry.Name() == "obj" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".cs"):
			l.Sources = append(l.Sources, path)
		}
		return err
	})
}

func (l *Library) addProject(path string) error {
	p, err := read(path)
	if err != nil {
		return err
	}
	if len(p.Resources) > 0 {
		return fmt.Errorf("%s embeds %s, which needs MSBuild; register the DLL that Visual Studio builds", path, p.Resources[0].Include)
	}
	l.Name = cmp.Or(l.Name, p.Name, stem(path))
	l.addReferences(p)
	if p.SDK != "" { // such a project does not list its files
		err = l.addFolder(p.folder)
	}
	for _, source := range p.Sources {
		removed := p.files(source.Remove)
		l.Sources = slices.DeleteFunc(append(l.Sources, p.files(source.Include)...), func(path string) bool {
			return slices.ContainsFunc(removed, func(gone string) bool {
				return strings.HasPrefix(filepath.ToSlash(path)+"/", filepath.ToSlash(gone)+"/")
			})
		})
	}
	return err
}

func (l *Library) addReferences(p *project) {
	for _, reference := range p.References {
		for _, dll := range p.files(reference.HintPath) { // one with none is the framework's
			if _, err := os.Stat(dll); err == nil {
				l.References = append(l.References, dll)
			} else {
				l.Absent = append(l.Absent, stem(dll))
			}
		}
	}
	for _, other := range p.Packages {
		l.Absent = append(l.Absent, other.Include)
	}
	for _, other := range p.Projects {
		for _, path := range p.files(other.Include) {
			l.Absent = append(l.Absent, stem(path))
		}
	}
}
