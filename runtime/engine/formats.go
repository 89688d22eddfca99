package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// formats shows the factories to the binder and the operators.
type formats struct{ options *Options }

func (f formats) Extractors() map[string][]types.Param { return parameters(f.options.Extractors) }
func (f formats) Outputters() map[string][]types.Param { return parameters(f.options.Outputters) }

func (f formats) CheckExtractor(call plan.Format, columns []*plan.Column) error {
	_, err := build(f.options, f.options.Extractors, call, describe(columns), format.Memory{})
	return err
}

func (f formats) CheckOutputter(call plan.Format, columns []*plan.Column) error {
	_, err := build(f.options, f.options.Outputters, call, describe(columns), format.Memory{})
	return err
}

func (f formats) CheckPath(call plan.Format, path string) error {
	if check := factoryNamed(f.options.Outputters, call.Name).CheckPath; check != nil {
		return check(path)
	}
	return nil
}

func (f formats) extractor(extract *plan.Extract, memory format.Memory) (format.Extractor, error) {
	if extract.RejectsOf != nil {
		return f.rejects(extract, memory)
	}
	return build(f.options, f.options.Extractors, extract.Extractor, describe(extract.Fields), memory)
}

func (f formats) rejects(extract *plan.Extract, memory format.Memory) (format.Extractor, error) {
	extractor, err := build(f.options, f.options.Extractors, extract.Extractor, describe(extract.RejectsOf), memory)
	if rejecter, ok := extractor.(format.Rejecter); ok {
		return rejecter.Rejects(), err
	}
	return nil, cmp.Or(err, fmt.Errorf("%s takes rejects, but is not a format.Rejecter", extract.Extractor.Name))
}

func (f formats) outputter(output *plan.Output, memory format.Memory) (format.Outputter, error) {
	columns := describe(output.Columns)
	for i, name := range output.Names {
		columns[i].Name = name
	}
	return build(f.options, f.options.Outputters, output.Outputter, columns, memory)
}

// parameters lists the factories by name. Of two with one name, the first counts.
func parameters[T any](factories []format.Factory[T]) map[string][]types.Param {
	byName := map[string][]types.Param{}
	for _, factory := range slices.Backward(factories) {
		byName[factory.Name] = factory.Params
	}
	return byName
}

// build makes the format for a call that the binder has resolved.
func build[T any](options *Options, factories []format.Factory[T], call plan.Format, columns []format.Column, memory format.Memory) (T, error) {
	return factoryNamed(factories, call.Name).New(columns, format.Options{Args: call.Args, Flags: call.Flags, Memory: memory, Connections: options.Connections})
}

func describe(columns []*plan.Column) []format.Column {
	described := make([]format.Column, len(columns))
	for i, column := range columns {
		described[i] = format.Column{Name: column.Name, Type: column.Type}
	}
	return described
}
