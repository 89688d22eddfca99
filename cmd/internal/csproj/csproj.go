// Package csproj finds what a C# library is built from. It reads a project
// file as plain data, and does not evaluate MSBuild's properties or conditions.
package csproj

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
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
			path, _ := filepath.Abs(path) // it names "." too
			l.Name = cmp.Or(l.Name, filepath.Base(path))
			err = l.addFolder(path)
		case extension == ".csproj":
			err = l.addProject(path)
		case extension == ".cs":
			l.Name = cmp.Or(l.Name, Stem(path))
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
		return name == "Newtonsoft.Json" || strings.HasPrefix(name, "Microsoft.Analytics.") && strings.Count(name, ".") == 2 || // the host has these
			slices.ContainsFunc(l.References, func(path string) bool { return strings.EqualFold(Stem(path), name) })
	})
	return l, nil
}

// Stem returns a file's name without its folder and extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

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

type item struct {
	Include  string `xml:",attr"`
	Remove   string `xml:",attr"`
	HintPath string
}

type project struct {
	SDK        string `xml:"Sdk,attr"`
	Name       string `xml:"PropertyGroup>AssemblyName"`
	Sources    []item `xml:"ItemGroup>Compile"`
	Resources  []item `xml:"ItemGroup>EmbeddedResource"`
	References []item `xml:"ItemGroup>Reference"`
	Packages   []item `xml:"ItemGroup>PackageReference"`
	Projects   []item `xml:"ItemGroup>ProjectReference"`
}

func readProject(path string) (p project, err error) {
	file, err := os.Open(path)
	if err != nil {
		return p, err
	}
	defer file.Close()
	decoder := xml.NewDecoder(file)
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&p); err != nil {
		return p, fmt.Errorf("%s is not a project file: %w", path, err)
	}
	if len(p.Resources) > 0 {
		return p, fmt.Errorf("%s embeds %s, which needs MSBuild; register the DLL that Visual Studio builds", path, p.Resources[0].Include)
	}
	for _, source := range p.Sources {
		if source.Remove != "" || strings.ContainsAny(source.Include, "*$;") {
			return p, fmt.Errorf("%s chooses its files by a rule, %s, which needs MSBuild; name the files or folders instead", path, source.Include+source.Remove)
		}
	}
	return p, nil
}

func (l *Library) addProject(path string) error {
	p, err := readProject(path)
	if err != nil {
		return err
	}
	beside := func(name string) string { return filepath.Join(filepath.Dir(path), strings.ReplaceAll(name, `\`, "/")) }
	l.Name = cmp.Or(l.Name, p.Name, Stem(path))
	for _, source := range p.Sources {
		if source.Include != "" {
			l.Sources = append(l.Sources, beside(source.Include))
		}
	}
	for _, reference := range p.References {
		if dll := beside(reference.HintPath); reference.HintPath == "" {
			continue // the framework has it
		} else if _, err := os.Stat(dll); err == nil {
			l.References = append(l.References, dll)
		} else {
			l.Absent = append(l.Absent, Stem(dll))
		}
	}
	for _, other := range p.Packages {
		l.Absent = append(l.Absent, other.Include)
	}
	for _, other := range p.Projects {
		l.Absent = append(l.Absent, Stem(beside(other.Include)))
	}
	if p.SDK == "" {
		return nil
	}
	return l.addFolder(filepath.Dir(path)) // such a project does not list its files
}
