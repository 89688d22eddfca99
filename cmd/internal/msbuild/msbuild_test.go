package msbuild

import (
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes a project's folder, some levels inside a temporary one.
func tree(t testing.TB) string {
	folder := filepath.Join(t.TempDir(), "1", "2", "3")
	for _, name := range []string{"Top.usql", "a/b/c/d/Deep.usql", "a/b/c/d/Deep.usql.cs", "e f/Code.cs", "g/Other.cs"} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestWildcardsFindEachFileOnce(t *testing.T) {
	folder := tree(t)
	for include, want := range map[string]string{
		strings.Repeat(`**\`, 200) + "dee?.usql":  "a/b/c/d/Deep.usql",
		strings.Repeat(`*\..\`, 200) + "top.USQL": "Top.usql",
	} {
		if got := included(folder, include); !slices.Equal(got, []string{filepath.Join(folder, want)}) {
			t.Errorf("%.20s finds %v", include, got)
		}
	}
}

func FuzzProjects(f *testing.F) {
	folder := tree(f)
	path := filepath.Join(folder, "p.csproj")
	f.Add(`a\**\*.usql;TOP.usql`, `<ScriptCode Include="a\b\c\d\Deep.usql.cs"><DependentUpon>Deep.usql</DependentUpon></ScriptCode>`)
	f.Add(`e%20f\..\*\*.cs`, `<Compile Remove="g" /><Reference Include="x"><HintPath>x.dll</HintPath></Reference><ProjectReference Include="q.csproj" />`)
	f.Fuzz(func(t *testing.T, include, items string) {
		if all := include + items; strings.Count(all, "..")+strings.Count(strings.ToLower(all), "%2e")+strings.Count(all, "&#") > 3 {
			return // it could leave the temporary folder
		}
		text := `<Project><ItemGroup><Script Include="` + html.EscapeString(include) + `" /><Compile Include="` + html.EscapeString(include) + `" />` + items + "</ItemGroup></Project>"
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := read(path)
		if err != nil {
			return
		}
		p.codeBehind(filepath.Join(folder, "Top.usql"))
		if library, err := Gather([]string{path}); err == nil && !slices.IsSorted(library.Sources) {
			t.Errorf("the sources are %v", library.Sources)
		}
		if found := included(folder, include); len(slices.Compact(slices.Sorted(slices.Values(found)))) != len(found) {
			t.Errorf("it finds %v", found)
		}
	})
}
