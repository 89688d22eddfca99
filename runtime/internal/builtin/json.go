package builtin

import (
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format/jsondoc"
	"github.com/usql/usql/runtime/vector"
)

// sampleFormats is the namespace of the sample formats library.
const sampleFormats = "Microsoft.Analytics.Samples.Formats"

func jsonFunctionsEntries() []Entry {
	const call = sampleFormats + ".Json.JsonFunctions.JsonTuple"
	return []Entry{
		partial("static SqlMap<string,string> JsonFunctions.JsonTuple(string json, params string[] paths)", kernel(jsonTuple),
			call+`("{'a': {'b': 1.50}}", "a.*")["a.b"]`, `"1.5"`),
		partial("static SqlMap<string,T> JsonFunctions.JsonTuple<T>(string json, params string[] paths)", kernel(jsonTuple),
			call+`<int?>("[4, '7']")["[1]"]`, "(int?)7"),
	}
}

func jsonTuple(c *call) error {
	tuples := state[*jsondoc.Tuples](c)
	if *tuples == nil {
		if *tuples = jsondoc.NewTuples(c.Result.Args[1], c.Run.Now); *tuples == nil {
			return fail(c.rows[0], throw("NotSupportedException", "use a column type, such as string or int?", "JSON cannot be read as %s", c.Result.Args[1]))
		}
	}
	paths := prepared(c, compileJSONPaths, 1)
	texts, pairs, spans := c.args[0], c.out.Children[0], c.out.Spans()
	for _, row := range c.rows {
		first := pairs.Len()
		if text := texts.Spans()[row]; !texts.IsNull(row) && text.Len > 0 {
			if problem := (*tuples).Append(pairs, texts.Bytes[text.Offset:][:text.Len], paths[row]); problem != nil {
				return fail(row, jsonException(problem))
			}
		}
		spans[row] = vector.Span{Offset: uint32(first), Len: uint32(pairs.Len() - first)}
		if err := CheckSize(pairs, row); err != nil {
			return err
		}
	}
	for _, v := range pairs.Children {
		v.ASCII = v.Type == types.String && wtf8.IsASCII(v.Bytes)
	}
	return nil
}

func compileJSONPaths(args []any) (paths []*jsondoc.Path, _ error) {
	for _, text := range pathTexts(args[0]) {
		path, problem := jsondoc.CompilePath(text)
		if problem != nil {
			return nil, jsonException(problem)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func jsonException(problem *jsondoc.Problem) error {
	return throw("JsonException", problem.Fix, "%s", problem.Message)
}
