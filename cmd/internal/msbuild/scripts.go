package msbuild

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// HoldsScripts reports whether a path is that of a U-SQL project.
func HoldsScripts(path string) bool {
	return slices.Contains([]string{".usqlproj", ".usqldbproj"}, strings.ToLower(filepath.Ext(path)))
}

// Scripts lists the scripts of a U-SQL project. They may not exist.
func Scripts(path string) (scripts []string, err error) {
	p, err := read(path)
	if err != nil {
		return nil, err
	}
	for _, script := range p.Scripts {
		scripts = append(scripts, p.files(script.Include)...)
	}
	return scripts, nil
}

// CodeBehind returns the C# file that a project at or above a script's folder gives it, or "".
// Visual Studio lets that file's name differ from the script's, as it does after copying a script.
func CodeBehind(script string) string {
	script, err := filepath.Abs(script)
	for inner, folder := script, filepath.Dir(script); err == nil && folder != inner; inner, folder = folder, filepath.Dir(folder) {
		names := projectsIn(folder)
		for _, name := range names {
			if p, err := read(filepath.Join(folder, name)); err == nil { // a script does not need its project
				if code := p.codeBehind(script); code != "" {
					return code
				}
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return ""
}

func projectsIn(folder string) []string {
	file, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(0) // those that could be read will do
	names = slices.DeleteFunc(names, func(name string) bool { return !HoldsScripts(name) })
	slices.Sort(names)
	return names
}

func (p *project) codeBehind(script string) string {
	for _, code := range p.CodeBehind {
		for _, path := range p.files(code.Include) {
			// The script is named from the project's folder, or from that of the code.
			owners := append(p.files(code.DependentUpon), included(filepath.Dir(path), code.DependentUpon)...)
			owners = slices.DeleteFunc(owners, func(owner string) bool { return filepath.Dir(owner) != filepath.Dir(path) })
			if _, err := os.Stat(path); err == nil && strings.EqualFold(filepath.Ext(path), ".cs") && slices.Contains(owners, script) {
				return path
			}
		}
	}
	return ""
}
