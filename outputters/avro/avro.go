// Package avro writes Avro container files: Outputters.Avro.
//
// A container starts with its schema, but the scale of a decimal and the unit
// of a timestamp depend on the values. So rows with such columns wait in a
// spill file until the last is known. Blocks are made on all threads.
package avro

import (
	"context"
	"io"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/packing"
)

// Factories returns Outputters.Avro.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{
		{Name: "Outputters.Avro", Params: []types.Param{{Name: "compression", Type: types.String}}, New: newOutputter},
	}
}

type outputter struct {
	columns []format.Column
	codec   packing.Codec
	memory  format.Memory
	// foreseen, if not nil, is the needs of more rows than its file gets.
	foreseen []needs
}

var codecNames = [...]string{packing.None: "null", packing.Deflate: "deflate", packing.Snappy: "snappy", packing.Zstd: "zstandard"}

func newOutputter(columns []format.Column, options format.Options) (format.Outputter, error) {
	o := &outputter{columns: columns, memory: options.Memory}
	switch name := format.Arg(options, "compression", "deflate"); strings.ToLower(name) {
	case "null", "none", "uncompressed":
	case "deflate":
		o.codec = packing.Deflate
	case "snappy":
		o.codec = packing.Snappy
	case "zstandard", "zstd":
		o.codec = packing.Zstd
	default:
		return nil, diag.Errorf(diag.Span{}, "%s is not a compression of Avro", diag.Quote(name)).
			WithFix(`use "deflate", "snappy", "zstandard" or "null"`)
	}
	for _, column := range columns {
		if !validName(column.Name) {
			return nil, diag.Errorf(diag.Span{}, "%s cannot name an Avro field", diag.Quote(column.Name)).
				WithFix("rename the column with AS, using only A to Z, digits and _, and no digit first")
		}
		if !writable(column.Type) {
			return nil, diag.Errorf(diag.Span{}, "column %s is a %s, which Avro cannot hold", column.Name, column.Type).
				WithFix("convert it in a SELECT; the keys of an Avro map are strings")
		}
	}
	return o, nil
}

func validName(name string) bool {
	const digits = "0123456789"
	return name != "" && !strings.Contains(digits, name[:1]) &&
		strings.Trim(name, digits+"_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func writable(t *types.Type) bool {
	switch t.Kind {
	case types.KindSqlArray:
		return writable(t.Args[0])
	case types.KindSqlMap:
		return t.Args[0] == types.String && writable(t.Args[1])
	}
	return t.IsScalarColumn()
}

// Create starts a file. Nothing is written until there is a block.
func (o *outputter) Create(_ context.Context, path string, to io.Writer) (format.Writer, error) {
	return o.newWriter(path, to), nil
}

func (o *outputter) newWriter(path string, to io.Writer) *writer {
	w := &writer{outputter: o, path: path, to: to, spool: spool{memory: o.memory}}
	for c, column := range o.columns {
		f := newField(column.Type)
		if o.foreseen != nil {
			f.innermost().meet(o.foreseen[c])
		}
		w.fields, w.waits = append(w.fields, f), w.waits || f.dependsOnValues()
	}
	return w
}
