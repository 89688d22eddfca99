package avro

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/avro"

	"github.com/usql/usql/lang/types"
)

// kind is one of Avro's types.
type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInteger // int and long are written alike
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindFixed
	kindEnum
	kindArray
	kindMap
	kindRecord
	kindUnion
)

func kindOf(name string) (k kind, ok bool) {
	k, ok = map[string]kind{
		"null": kindNull, "boolean": kindBoolean, "int": kindInteger, "long": kindInteger, "float": kindFloat, "double": kindDouble,
		"bytes": kindBytes, "string": kindString, "fixed": kindFixed, "enum": kindEnum, "array": kindArray, "map": kindMap,
		"record": kindRecord, "error": kindRecord, "union": kindUnion,
	}[name]
	return k, ok
}

// shape is a schema whose names are resolved, so it may hold itself.
type shape struct {
	*avro.SchemaNode
	kind     kind
	logical  string // "" unless it is valid for the type
	element  *shape // of an array or a map
	branches []*shape
	spelled  int // the most bytes that its own names add to a value as JSON
	fields   []field
}

type field struct {
	*avro.SchemaField
	shape *shape
}

// parseSchema parses the schema of a record. Many writers are lax about names.
func parseSchema(text string) (*shape, error) {
	schema, err := avro.Parse(text, avro.WithLaxNames(nil))
	if err != nil {
		return nil, err
	}
	root, err := namedShapes{}.resolve(schema.Root(), "")
	if err == nil && root.kind != kindRecord {
		return nil, fmt.Errorf("it describes %s values, not records", root)
	}
	return root, err
}

type namedShapes map[string]*shape

func fullName(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (named namedShapes) resolve(node *avro.SchemaNode, namespace string) (s *shape, err error) {
	k, ok := kindOf(node.Type)
	if !ok {
		for _, name := range []string{fullName(namespace, node.Type), node.Type} {
			if s := named[name]; s != nil {
				return s, nil
			}
		}
		return nil, errors.New("it does not define the type " + node.Type)
	}
	if s = (&shape{SchemaNode: node, kind: k}); node.OkLogicalType() {
		s.logical = node.LogicalType
	}
	if k == kindRecord || k == kindEnum || k == kindFixed {
		name := fullName(node.Namespace, node.Name)
		named[name], namespace = s, name[:max(0, strings.LastIndexByte(name, '.'))]
	}
	child := func(node *avro.SchemaNode) (s *shape) {
		if err == nil {
			s, err = named.resolve(node, namespace)
		}
		return s
	}
	switch k {
	case kindEnum:
		for _, symbol := range node.Symbols {
			s.spelled = max(s.spelled, len(symbol))
		}
	case kindArray:
		s.element = child(node.Items)
	case kindMap:
		s.element = child(node.Values)
	case kindUnion:
		for i := range node.Branches {
			s.branches = append(s.branches, child(&node.Branches[i]))
		}
	case kindRecord:
		for i := range node.Fields {
			s.spelled += len(node.Fields[i].Name)
			s.fields = append(s.fields, field{&node.Fields[i], child(&node.Fields[i].Type)})
		}
	}
	return s, err
}

func (s *shape) names() (names []string) {
	for _, field := range s.fields {
		names = append(names, field.Name)
	}
	return names
}

// encodedDefault returns a field's default as a file would hold it.
func (f field) encodedDefault() ([]byte, error) {
	schema, err := f.Type.Schema(avro.WithLaxNames(nil))
	if err != nil {
		return nil, err
	}
	return schema.Encode(f.Default)
}

func (s *shape) String() string {
	switch {
	case s.logical != "":
		return s.logical
	case s.element != nil:
		return s.Type + " of " + s.element.String()
	case s.kind == kindUnion:
		var names []string
		for _, branch := range s.branches {
			names = append(names, branch.String())
		}
		return "[" + strings.Join(names, ", ") + "]"
	}
	return s.Type
}

// columnType returns the type that suits s best, at some depth in a column.
func (s *shape) columnType(depth int) *types.Type {
	const deepest, decimalDigits = 8, 38
	switch {
	case s.timeUnit() != 0:
		return types.DateTime
	case s.logical == "uuid":
		return types.Guid
	case s.logical == "decimal" && s.Precision <= decimalDigits:
		return types.Decimal
	case s.logical == "decimal" || depth > deepest:
		return types.String
	}
	switch s.kind {
	case kindBoolean:
		return types.Bool
	case kindInteger:
		if s.Type == "int" {
			return types.Int
		}
		return types.Long
	case kindFloat:
		return types.Float
	case kindDouble:
		return types.Double
	case kindBytes, kindFixed:
		return types.Bytes
	case kindArray:
		return types.SqlArray(s.element.columnType(depth + 1))
	case kindMap:
		return types.SqlMap(types.String, s.element.columnType(depth+1).OrNull())
	case kindUnion:
		return s.unionType(depth)
	}
	return types.String
}

func (s *shape) unionType(depth int) *types.Type {
	var present []*shape
	for _, branch := range s.branches {
		if branch.kind != kindNull {
			present = append(present, branch)
		}
	}
	if len(present) != 1 {
		return types.String
	}
	return present[0].columnType(depth).OrNull()
}
