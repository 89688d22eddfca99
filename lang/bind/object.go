package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
)

// objectName gives the full name of something in a schema.
func (b *binder) objectName(written *syntax.ObjectName) (catalog.Name, error) {
	b.seeObjectName(written)
	name, parts := b.schema, written.Parts
	name.Object = parts[len(parts)-1]
	if len(parts) > 1 {
		name.Schema = cmp.Or(parts[len(parts)-2], catalog.DefaultSchema)
	}
	if len(parts) > 2 {
		name.Database = parts[len(parts)-3]
	}
	if len(parts) > 4 || name.Object == "" || name.Database == "" {
		return name, diag.Errorf(written.At, "this is not the name of an object").WithFix("write name, schema.name or database.schema.name")
	}
	return name, nil
}

// fullName gives the name of an object of any kind. An account may come first only for reading.
func (b *binder) fullName(written *syntax.ObjectName, kind catalog.Kind) (catalog.Name, error) {
	b.seeObjectName(written)
	switch parts := written.Parts; {
	case kind != catalog.KindDatabase && kind != catalog.KindSchema:
		if len(parts) == 4 {
			return catalog.Name{}, diag.Errorf(written.At, "an object of another account cannot be changed").WithFix("leave out the name's first part")
		}
		return b.objectName(written)
	case slices.Contains(parts, ""):
	case len(parts) == 1 && kind == catalog.KindDatabase:
		return catalog.Name{Database: parts[0]}, nil
	case len(parts) == 1:
		return catalog.Name{Database: b.schema.Database, Schema: parts[0]}, nil
	case len(parts) == 2 && kind == catalog.KindSchema:
		return catalog.Name{Database: parts[0], Schema: parts[1]}, nil
	}
	return catalog.Name{}, diag.Errorf(written.At, "this is not the name of a %s", kind).WithFix("put a name that has dots in [brackets]")
}

// read finds an object that the script uses, of one of the kinds.
func (b *binder) read(written *syntax.ObjectName, kinds ...catalog.Kind) (*catalog.Object, error) {
	name, err := b.objectName(written)
	if err != nil {
		return nil, err
	}
	return b.need(name, written.At, kinds...)
}

// find finds an object that the script changes. If it is optional and missing, the result is nil.
func (b *binder) find(written *syntax.ObjectName, kind catalog.Kind, optional bool) (*catalog.Object, error) {
	name, err := b.fullName(written, kind)
	if err != nil {
		return nil, err
	}
	if object, err := b.catalog.Get(name); err != nil || object == nil && optional {
		return nil, err
	}
	return b.need(name, written.At, kind)
}

func (b *binder) need(name catalog.Name, at diag.Span, kinds ...catalog.Kind) (*catalog.Object, error) {
	object, err := b.catalog.Get(name)
	switch {
	case err != nil:
		return nil, err
	case object == nil:
		return nil, b.missing(name, at, kinds[0])
	case !slices.Contains(kinds, object.Kind):
		return nil, wrongKind(name.String(), at, object.Kind, kinds[0])
	}
	return object, nil
}

func wrongKind(name string, at diag.Span, is, wanted catalog.Kind) *diag.Diagnostic {
	if is == catalog.KindExternalTable {
		return diag.Errorf(at, "%s is an external table, which can only be read by its bare name", name).WithFix("to change its rows, use OUTPUT with Outputters.Sql")
	}
	return diag.Errorf(at, "%s is a %s, not a %s", name, is, wanted).WithFix("%s", map[catalog.Kind]string{
		catalog.KindTable:     "read it by its bare name, as in SELECT * FROM name",
		catalog.KindView:      "read it by its bare name; to change its rows, change the tables that it reads",
		catalog.KindFunction:  "call it in a query, as in @rows = name(...);",
		catalog.KindProcedure: "call it as a statement: name(...);",
		catalog.KindPackage:   "use it with IMPORT PACKAGE",
		catalog.KindAssembly:  "use it with REFERENCE ASSEMBLY",
		catalog.KindType:      "use it as the type of a parameter or a result, or in EXTRACT name.*",
	}[is])
}

// missing blames the first part of a name that does not exist.
func (b *binder) missing(name catalog.Name, at diag.Span, kind catalog.Kind) error {
	if b.env.inspector.doubtsCatalog() {
		return ErrUnknown
	}
	if err := b.needParent(name, at); err != nil {
		return err
	}
	siblings, err := b.catalog.List(name.Parent())
	if err != nil {
		return err
	}
	d := diag.Errorf(at, "there is no %s %s", kind, name).
		WithFix("create it first, or check USE DATABASE and --data-root; names are case-sensitive")
	if slices.Contains([]catalog.Kind{catalog.KindTable, catalog.KindFunction, catalog.KindProcedure}, kind) && b.defines("@"+name.Object) {
		d.Fix = "did you mean @" + name.Object + "?"
	} else if database, _ := b.catalog.Get(catalog.Name{Database: name.Last()}); database != nil && kind == catalog.KindSchema {
		d = d.WithFix("%s is a database: write %[1]s.dbo.name", database.Name)
	} else {
		d = d.Suggest(name.Last(), mapEach(siblings, catalog.Name.Last))
	}
	return &diag.Lack{Need: diag.NeedObject, Name: name.String(), Err: d}
}

func (b *binder) needParent(name catalog.Name, at diag.Span) (err error) {
	switch parent := name.Parent(); {
	case parent.Schema == catalog.SystemSchema:
		err = diag.Errorf(at, "the schema %s holds only the catalog's views, which cannot be changed", parent.Schema).WithFix("choose another schema")
	case parent.Schema != "":
		_, err = b.need(parent, at, catalog.KindSchema)
	case parent.Database != "":
		_, err = b.need(parent, at, catalog.KindDatabase)
	}
	return err
}

// newObject starts an object for the caller to complete and put in the
// catalog. It gives nil if IF NOT EXISTS finds the name taken.
func (b *binder) newObject(created *syntax.Created, kind catalog.Kind) (*catalog.Object, error) {
	written := created.Name
	if written.Name == nil {
		return nil, diag.Errorf(written.At, "the name of a %s in the catalog has no @", kind).WithFix("remove the @")
	}
	name, err := b.fullName(written.Name, kind)
	if err != nil {
		return nil, err
	}
	if name.Last() == catalog.SystemSchema && kind == catalog.KindSchema {
		return nil, diag.Errorf(written.At, "the schema %s belongs to the system", name.Schema).WithFix("choose another name")
	}
	if err := b.needParent(name, written.At); err != nil {
		return nil, err
	}
	switch taken, err := b.catalog.Get(name); {
	case err != nil:
		return nil, err
	case taken == nil:
		return &catalog.Object{Kind: kind, Name: name, ID: b.newID(), Created: b.env.Job.Submitted, Modified: b.env.Job.Submitted}, nil
	case taken.Kind != kind:
		return nil, diag.Errorf(written.At, "%s already exists, and is a %s", name, taken.Kind).WithFix("choose another name")
	case !created.IfNotExists:
		return nil, diag.Errorf(written.At, "the %s %s already exists", kind, name).
			WithFix("write IF NOT EXISTS to keep it, or first DROP %s IF EXISTS %s;", dropWord(kind), written.At.Text())
	}
	return nil, nil
}

func (j *job) newID() value.Guid {
	j.ids++
	return catalog.DeriveID(j.env.Job.ID, strconv.Itoa(j.ids))
}

func namespaceKind(schema bool) catalog.Kind {
	if schema {
		return catalog.KindSchema
	}
	return catalog.KindDatabase
}

func (b *binder) createNamespace(s *syntax.CreateNamespace) error {
	object, err := b.newObject(&s.Created, namespaceKind(s.Schema))
	if object != nil {
		b.catalog.Put(object)
	}
	return err
}

func (b *binder) useNamespace(s *syntax.Use) error {
	object, err := b.find(&s.Name, namespaceKind(s.Schema), false)
	if err == nil {
		b.schema = catalog.Name{Database: object.Name.Database, Schema: cmp.Or(object.Name.Schema, catalog.DefaultSchema)}
	}
	return err
}

func (b *binder) drop(s *syntax.Drop) error {
	switch {
	case s.Kind == "STATISTICS":
		return b.dropStatistics(s)
	case s.Table != nil:
		return diag.Errorf(s.Table.At, "only DROP STATISTICS takes ON").WithFix("remove it")
	case s.Kind == "ASSEMBLY":
		return b.dropAssembly(s)
	case s.Kind == "DATA":
		return b.dropInDatabase(s, catalog.KindDataSource)
	case s.Kind == "CREDENTIAL":
		return b.dropInDatabase(s, catalog.KindCredential)
	}
	kind := catalog.Kind(strings.ToLower(s.Kind))
	name, err := b.fullName(&s.Name, kind)
	if err != nil {
		return err
	}
	switch object, err := b.catalog.Get(name); {
	case err != nil || object == nil && s.IfExists:
		return err
	case object == nil:
		return b.missing(name, s.Name.At, kind)
	case object.Kind == catalog.KindExternalTable && kind == catalog.KindTable:
	case object.Kind != kind:
		return wrongKind(name.String(), s.Name.At, object.Kind, kind).WithFix("to remove it, write DROP %s", dropWord(object.Kind))
	case name.Implied():
		return diag.Errorf(s.Name.At, "the %s %s cannot be dropped", object.Kind, object.Name).WithFix("drop the objects in it")
	}
	return b.remove(name)
}

// dropWord is what follows DROP for a kind of object.
func dropWord(kind catalog.Kind) string {
	return strings.TrimPrefix(strings.ToUpper(string(kind)), "EXTERNAL ")
}

// remove drops an object and all that it holds.
func (b *binder) remove(name catalog.Name) error {
	object, err := b.catalog.Get(name)
	if err != nil {
		return err
	}
	var contents []catalog.Name
	if name.Object == "" {
		if contents, err = b.catalog.Contents(name); err != nil {
			return err
		}
	}
	for _, inner := range contents {
		if err := b.remove(inner); err != nil {
			return err
		}
	}
	if !name.Implied() {
		delete(b.pending, object.ID)
		b.catalog.Remove(name)
	}
	return nil
}
