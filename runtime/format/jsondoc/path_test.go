package jsondoc

import (
	"strings"
	"testing"
)

const shop = `{"n":2, "a b":{"n":0}, "items":[{"n":1,"tag":"red"},{"n":2,"tag":"Rose"},{"n":3.5},{"n":null}], "m":[[1,2],[3]]}`

// selected returns the paths of what a path selects.
func selected(d *Document, text string) string {
	path, problem := CompilePath(text)
	var ids []ID
	if path != nil {
		ids, problem = path.Select(nil, d, 0)
	}
	if problem != nil {
		return problem.Message
	}
	var paths []string
	for _, id := range ids {
		paths = append(paths, "$"+string(d.AppendPath(nil, id)))
	}
	return strings.Join(paths, " ")
}

func TestPaths(t *testing.T) {
	d := Document{JsonNet: true}
	if problem := d.ParseAll([]byte(shop)); problem != nil {
		t.Fatal(problem)
	}
	for path, want := range map[string]string{
		"$":                                      "$",
		"$.n":                                    "$n",
		"*":                                      "$n $['a b'] $items $m",
		"['a b'].n":                              "$['a b'].n",
		"$['m', 'n', 'x']":                       "$m $n",
		"[*]":                                    "",
		"items.*":                                "",
		"items[1].tag":                           "$items[1].tag",
		"items[ 2, 0, 9 ]":                       "$items[2] $items[0]",
		"items[1:3]":                             "$items[1] $items[2]",
		"items[-1:]":                             "$items[3]",
		"items[::2]":                             "$items[0] $items[2]",
		"items[2::-1]":                           "$items[2] $items[1] $items[0]",
		"items[9:]":                              "",
		"m[*][*]":                                "$m[0][0] $m[0][1] $m[1][0]",
		"..n":                                    "$n $['a b'].n $items[0].n $items[1].n $items[2].n $items[3].n",
		"m..*":                                   "$m $m[0] $m[0][0] $m[0][1] $m[1] $m[1][0]",
		"items[?(@.n > 1)]":                      "$items[1] $items[2]",
		"items[?(@.n==2.0)].tag":                 "$items[1].tag",
		"items[?(@.n == '2')]":                   "",
		"items[?(@.n == null)]":                  "$items[3]",
		"items[?(@.n >= $.n)]":                   "$items[1] $items[2]",
		"items[?(@.tag)]":                        "$items[0] $items[1]",
		"items[?(@.tag != 'red')]":               "$items[1]",
		"items[?(@.tag && @.n > 1)]":             "$items[1]",
		"items[?(@.n > 3 || @['tag'] == 'red')]": "$items[0] $items[2]",
		"items[?(@.tag =~ /^ro\\w+/i)]":          "$items[1]",
		"m[0][?(@ > 1)]":                         "$m[0][1]",
		"$..[?(@.n == 0)]":                       "$['a b']",
		"a b":                                    `the JSON path "a b" needs . or [ before " b"`,
		"items[":                                 `the JSON path "items[" needs an index, a 'name', * or ? at its end`,
		"items.":                                 `the JSON path "items." needs a name at its end`,
		"m[::0]":                                 `the JSON path "m[::0]" needs a step other than 0 before "]"`,
	} {
		if got := selected(&d, path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

// FuzzPath checks that whatever a path selects is found again by its own path.
func FuzzPath(f *testing.F) {
	f.Add("items[?(@.n > 1 && @.tag =~ /r/i)]..*")
	f.Add("$['m','a b'][-1:0:-1][0,1]")
	f.Fuzz(func(t *testing.T, text string) {
		d := Document{JsonNet: true}
		path, _ := CompilePath(text)
		if d.ParseAll([]byte(shop)) != nil || path == nil || len(text) > 60 {
			return
		}
		ids, _ := path.Select(nil, &d, 0)
		for _, id := range ids[:min(len(ids), 20)] {
			if own := string(d.AppendPath(nil, id)); id > 0 && selected(&d, own) != "$"+own {
				t.Errorf("%s selects %s, which selects %s", text, own, selected(&d, own))
			}
		}
	})
}
