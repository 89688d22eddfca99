package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// lookUpInDatabase finds a data source or a credential, written as [database.]name. The object is nil if there is none.
func (b *binder) lookUpInDatabase(written *syntax.ObjectName, kind catalog.Kind) (name catalog.Name, _ *catalog.Object, err error) {
	parts := append([]string{b.schema.Database}, written.Parts...)
	if len(parts) > 3 || slices.Contains(parts, "") {
		return name, nil, diag.Errorf(written.At, "this is not the name of a %s", kind).WithFix("write name or database.name")
	}
	name = catalog.NameOfKind(kind, parts[len(parts)-2], parts[len(parts)-1])
	object, err := b.catalog.Get(name)
	return name, object, err
}

func (b *binder) needInDatabase(written *syntax.ObjectName, kind catalog.Kind) (*catalog.Object, error) {
	name, object, err := b.lookUpInDatabase(written, kind)
	if object == nil && err == nil {
		err = noSuch(kind, name, written.At)
	}
	return object, err
}

func noSuch(kind catalog.Kind, name catalog.Name, at diag.Span) error {
	spelled := (&catalog.Object{Kind: kind, Name: name}).Spelled()
	return &diag.Lack{Need: diag.NeedObject, Name: spelled, Err: diag.Errorf(at, "there is no %s %s", kind, spelled).
		WithFix("create it first, or check USE DATABASE and --data-root; names are case-sensitive")}
}

// dataSource binds CREATE or ALTER of a data source or a credential.
func (b *binder) dataSource(s *syntax.DataSource) error {
	kind := catalog.KindDataSource
	if s.Credential {
		kind = catalog.KindCredential
	}
	if s.Name.Name == nil {
		return diag.Errorf(s.Name.At, "the name of a %s in the catalog has no @", kind).WithFix("remove the @")
	}
	name, before, err := b.lookUpInDatabase(s.Name.Name, kind)
	switch {
	case err != nil:
		return err
	case before == nil && s.Alter:
		return noSuch(kind, name, s.Name.At)
	case before == nil:
		if _, err := b.need(catalog.Name{Database: name.Database}, s.Name.At, catalog.KindDatabase); err != nil {
			return err
		}
		before = &catalog.Object{Kind: kind, Name: name, ID: b.newID(), Created: b.env.Job.Submitted}
	case s.IfNotExists:
		return nil
	case !s.Alter:
		return diag.Errorf(s.Name.At, "the %s %s already exists", kind, before.Spelled()).
			WithFix("write IF NOT EXISTS to keep it, or first DROP %s IF EXISTS %s;", strings.ToUpper(string(kind)), s.Name.At.Text())
	}
	after := *before
	if after.Modified = b.env.Job.Submitted; !s.Credential {
		if after.External, err = b.sourceOptions(s, *cmp.Or(before.External, &catalog.External{})); err != nil {
			return err
		}
	}
	b.catalog.Put(&after)
	return nil
}

// sourceOptions applies a statement's options to a data source.
func (b *binder) sourceOptions(s *syntax.DataSource, source catalog.External) (_ *catalog.External, err error) {
	seen := map[string]bool{}
	for _, option := range s.Options {
		name := option.Name.Name
		switch {
		case seen[name]:
			err = secretError(option.At, "%s is given twice", name).WithFix("remove one")
		case name == "CREDENTIAL" && option.Value != nil && dottedName(option.Value) != "":
			source.Credential = dottedName(option.Value)
			if _, own, qualified := strings.Cut(source.Credential, "."); qualified {
				source.Credential = own
			}
		case name == "PROVIDER_STRING" && option.Value != nil:
			source.Database, err = b.providerDatabase(option.Value)
		case name == "REMOTABLE_TYPES" && option.Value == nil:
			_, err = mapAll(option.Types, b.x.resolveType) // which filters are pushed down changes no result
		default:
			err = secretError(option.At, "this %s is not an option of a data source", name).
				WithFix(`write CREDENTIAL = name, PROVIDER_STRING = "Database=name" or REMOTABLE_TYPES = (type, ...)`)
		}
		if seen[name] = true; err != nil {
			return nil, err
		}
	}
	if source.Credential == "" {
		return nil, diag.Errorf(s.Name.At, "a data source needs a CREDENTIAL").WithFix("add CREDENTIAL = name, where that is the name of a connection in usql.toml")
	}
	return &source, nil
}

// secretError places an error without showing its line, which may hold a password.
func secretError(at diag.Span, message string, args ...any) *diag.Diagnostic {
	line, column := at.Source.Position(at.Start)
	return diag.DataErrorf(diag.Place{File: fmt.Sprintf("%s:%d:%d", at.Source.Name, line, column)}, message, args...)
}

// providerDatabase returns the one setting of a PROVIDER_STRING that is kept.
func (b *binder) providerDatabase(x syntax.Expr) (database string, err error) {
	text, err := constantOf[string](b, x, types.String, "PROVIDER_STRING")
	for setting := range strings.SplitSeq(text, ";") {
		key, value, _ := strings.Cut(setting, "=")
		switch key = strings.ToLower(strings.Join(strings.Fields(key), " ")); key {
		case "database", "initial catalog":
			database = strings.Trim(value, ` '"`)
		case "data source", "server", "address", "addr", "network address", "user id", "userid", "user", "uid", "password", "pwd":
			return "", secretError(x.Span(), "PROVIDER_STRING cannot set the %s", key).
				WithFix("put the address in usql.toml under [connections], with the name of the data source")
		}
	}
	return database, err
}

// dropInDatabase binds DROP DATA SOURCE and DROP CREDENTIAL.
func (b *binder) dropInDatabase(s *syntax.Drop, kind catalog.Kind) error {
	name, object, err := b.lookUpInDatabase(&s.Name, kind)
	switch {
	case err != nil || object == nil && s.IfExists:
		return err
	case object == nil:
		return noSuch(kind, name, s.Name.At)
	}
	return b.remove(name)
}

func (b *binder) createExternalTable(s *syntax.CreateTable) error {
	if !s.External || s.DataSource == nil || s.Items == nil || s.Layout != nil ||
		slices.ContainsFunc(s.Items, func(item *syntax.TableItem) bool { return item.Column == nil }) {
		return diag.Errorf(s.Name.At, "an external table has columns, a data source and a location, and nothing else").
			WithFix(`write CREATE EXTERNAL TABLE t (name type, ...) FROM source LOCATION "schema.table";`)
	}
	table, err := b.newObject(&s.Created, catalog.KindExternalTable)
	if table == nil {
		return err
	}
	if table.Columns, err = b.statedColumns(mapEach(s.Items, func(item *syntax.TableItem) *syntax.Column { return item.Column })); err != nil {
		return err
	}
	if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return !c.Type.IsScalarColumn() }); i >= 0 {
		return diag.Errorf(s.Items[i].At, "a column of an external table cannot have the type %s", table.Columns[i].Type).WithFix("read it as a string")
	}
	source, err := b.needInDatabase(s.DataSource, catalog.KindDataSource)
	if err != nil {
		return err
	}
	location, err := b.remoteName(s.Location, nil)
	table.External = &catalog.External{Source: source.Name, SourceID: source.ID, Location: location.Text}
	b.catalog.Put(table)
	return err
}

func (b *binder) scanExternalTable(table *catalog.Object, at diag.Span) (plan.Node, error) {
	source, err := b.catalog.Get(table.External.Source)
	if source == nil {
		return nil, cmp.Or(err, noSuch(catalog.KindDataSource, table.External.Source, at))
	}
	call, err := b.sourceCall(source, false, at)
	if err != nil {
		return nil, err
	}
	return b.scanRemote(call, remotePath(table.External.Location, at), table.Columns)
}

// externalRows binds EXTERNAL ... LOCATION or EXECUTE, whose columns only the database knows.
func (b *binder) externalRows(s *syntax.External) (*relation, error) {
	source, err := b.needInDatabase(&s.DataSource, catalog.KindDataSource)
	if err != nil {
		return nil, err
	}
	call, err := b.sourceCall(source, s.Execute, s.At)
	if err != nil {
		return nil, err
	}
	path, err := b.remoteName(s.Text, nil)
	if err != nil {
		return nil, err
	}
	columns, err := b.env.Remotes.Columns(call, path.Text)
	if err != nil {
		return nil, located(err, path.At)
	}
	for i, column := range columns {
		if column.Name == "" || slices.ContainsFunc(columns[:i], func(earlier catalog.Column) bool { return earlier.Name == column.Name }) {
			return nil, diag.Errorf(path.At, "column %d of this query has no name of its own", i+1).WithFix("give it one with AS, in the query")
		}
	}
	node, err := b.scanRemote(call, path, columns)
	switch {
	case err != nil:
		return nil, err
	case s.Alias == nil:
		return newRelation(node, "", origin{}), nil
	}
	return b.withAlias(node, s.Alias, origin{})
}

func (b *binder) sourceCall(source *catalog.Object, query bool, at diag.Span) (plan.Format, error) {
	if b.env.Remotes == nil || !b.env.Remotes.Has(catalog.ExternalFormat) {
		return plan.Format{}, diag.Errorf(at, "data sources need %s", catalog.ExternalFormat).WithFix("give the engine the SQL extractors")
	}
	return plan.Format{At: at, Name: catalog.ExternalFormat, Remote: true, Args: map[string]any{
		catalog.ArgSource: source.OwnName(), catalog.ArgCredential: source.External.Credential,
		catalog.ArgDatabase: source.External.Database, catalog.ArgQuery: query,
	}}, nil
}

func (b *binder) scanRemote(call plan.Format, path plan.Path, columns []catalog.Column) (plan.Node, error) {
	fields := b.newColumns(columns)
	node := &plan.Extract{Paths: []plan.Path{path}, Extractor: call, Fields: fields, Columns: slices.Clone(fields)}
	return node, located(b.env.Formats.CheckExtractor(call, fields), call.At)
}
