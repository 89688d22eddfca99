package inventory

import (
	"regexp"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/runtime/engine"
)

// Find returns the object that some text names, as a script would or within
// master, or nil if there is none. An empty kind is any.
func Find(c engine.Catalog, text string, kind catalog.Kind) (*catalog.Object, error) {
	for _, name := range meanings(text) {
		if object, err := c.Get(name); err != nil || object != nil && (kind == "" || object.Kind == kind) {
			return object, err
		}
	}
	return nil, nil
}

// meanings returns the names that some text may stand for, the most likely first.
func meanings(text string) []catalog.Name {
	const part = `(\[(?:[^\]]|\]\])+\]|[^.\[\]]+)`
	parts := regexp.MustCompile(`^` + part + `(?:\.` + part + `?(?:\.` + part + `)?)?$`).FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	for i, each := range parts {
		if i > 0 && strings.HasPrefix(each, "[") {
			parts[i] = strings.ReplaceAll(each[1:len(each)-1], "]]", "]")
		}
	}
	const master, dbo = catalog.Master, catalog.DefaultSchema
	switch a, b, c := parts[1], parts[2], parts[3]; {
	case b == "" && c == "":
		return []catalog.Name{{Database: a}, {Database: master, Schema: dbo, Object: a}, {Database: master, Schema: a}, catalog.AssemblyName(master, a),
			catalog.NameOfKind(catalog.KindDataSource, master, a)}
	case b == "":
		return []catalog.Name{{Database: a, Schema: dbo, Object: c}}
	case c == "":
		return []catalog.Name{{Database: a, Schema: b}, {Database: master, Schema: a, Object: b}, catalog.AssemblyName(a, b), catalog.NameOfKind(catalog.KindDataSource, a, b),
			catalog.NameOfKind(catalog.KindCredential, a, b)}
	default:
		return []catalog.Name{{Database: a, Schema: b, Object: c}}
	}
}

// Within appends all that a database, a schema or the catalog holds, at any depth.
func Within(c engine.Catalog, found []Summary, parent catalog.Name) ([]Summary, error) {
	names, err := c.List(parent)
	for _, name := range names {
		object, err := c.Get(name)
		if err != nil {
			return nil, err
		}
		if found = append(found, Summarize(object)); name.Object == "" {
			if found, err = Within(c, found, name); err != nil {
				return nil, err
			}
		}
	}
	return found, err
}

// Databases lists the databases alone.
func Databases(c engine.Catalog) (found []Summary, err error) {
	names, err := c.List(catalog.Name{})
	for _, name := range names {
		object, err := c.Get(name)
		if err != nil {
			return nil, err
		}
		found = append(found, Summarize(object))
	}
	return found, err
}
