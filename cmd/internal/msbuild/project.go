// Package msbuild reads Visual Studio's project files as plain data. It does not
// evaluate their properties or conditions.
package msbuild

import (
	"encoding/xml"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

type item struct {
	Include       string `xml:",attr"`
	Remove        string `xml:",attr"`
	HintPath      string
	DependentUpon string
}

type project struct {
	XMLName    xml.Name `xml:"Project"`
	SDK        string   `xml:"Sdk,attr"`
	Name       string   `xml:"PropertyGroup>AssemblyName"`
	Scripts    []item   `xml:"ItemGroup>Script"`
	CodeBehind []item   `xml:"ItemGroup>ScriptCode"`
	Sources    []item   `xml:"ItemGroup>Compile"`
	Resources  []item   `xml:"ItemGroup>EmbeddedResource"`
	References []item   `xml:"ItemGroup>Reference"`
	Packages   []item   `xml:"ItemGroup>PackageReference"`
	Projects   []item   `xml:"ItemGroup>ProjectReference"`

	folder string
}

func read(path string) (*project, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source, err := syntax.Decode(path, content)
	if err != nil {
		return nil, err
	}
	p := &project{folder: filepath.Dir(path)}
	decoder := xml.NewDecoder(strings.NewReader(source.Text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(p); err != nil {
		return nil, diag.DataErrorf(diag.Place{File: path}, "this is not a Visual Studio project: %v", err).WithFix("give its folder instead")
	}
	return p, nil
}

// files finds what some lists of paths name.
func (p *project) files(lists ...string) (paths []string) {
	for include := range strings.SplitSeq(strings.Join(lists, ";"), ";") {
		paths = append(paths, included(p.folder, strings.TrimSpace(include))...)
	}
	return paths
}

// included finds what an MSBuild item names, as Windows does: with backslashes, and in any letter case.
func included(folder, include string) []string {
	if include == "" {
		return nil
	}
	found := []string{folder}
	for name := range strings.SplitSeq(strings.ReplaceAll(include, `\`, "/"), "/") {
		var next []string
		for _, parent := range found {
			next = append(next, within(parent, name)...)
		}
		seen := map[string]bool{} // repeats would multiply with each ** or ..
		found = slices.DeleteFunc(next, func(path string) bool {
			repeated := seen[path]
			seen[path] = true
			return repeated
		})
	}
	return found
}

// within finds one part of a path. A name with no wildcard is given even if it is missing.
func within(folder, name string) (paths []string) {
	entries, _ := os.ReadDir(folder) // what is missing is reported with the script
	if name == "**" {
		paths = []string{folder}
		for _, entry := range entries {
			if entry.IsDir() {
				paths = append(paths, within(filepath.Join(folder, entry.Name()), name)...)
			}
		}
		return paths
	}
	if strings.ContainsAny(name, "*?") {
		for _, entry := range entries {
			if ok, _ := filepath.Match(strings.ToLower(name), strings.ToLower(entry.Name())); ok {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
		return paths
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if _, err := os.Lstat(filepath.Join(folder, name)); err != nil {
		if i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), name) }); i >= 0 {
			name = entries[i].Name()
		}
	}
	return []string{filepath.Join(folder, name)}
}
