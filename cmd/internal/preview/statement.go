package preview

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/storage"
)

// Statement returns the EXTRACT that reads the file, after comments on what was guessed.
// For a model, it is the PROCESS that applies it.
func (p *Preview) Statement() string {
	if p.model != nil {
		return p.predictStatement()
	}
	var b strings.Builder
	for _, note := range p.notes {
		fmt.Fprintf(&b, "// %s\n", visible(note))
	}
	using := p.extractor
	if strings.HasPrefix(using, samples) {
		b.WriteString("REFERENCE ASSEMBLY [Microsoft.Analytics.Samples.Formats];\n")
		using = "new " + using
	}
	var columns, args []string
	for _, column := range p.columns {
		columns = append(columns, identifier(column.Name)+" "+column.Type.String())
	}
	for _, arg := range p.args {
		args = append(args, arg.name+": "+literal(arg.value))
	}
	fmt.Fprintf(&b, "@rows =\n    EXTRACT %s\n    FROM %s\n    USING %s(%s);\n",
		strings.Join(columns, ",\n            "), literal(scriptPath(p.path)), using, strings.Join(args, ", "))
	return b.String()
}

func (p *Preview) predictStatement() string {
	var features []string
	for _, feature := range p.model.Features {
		features = append(features, identifier(visible(feature.Column)))
	}
	answers := "prediction double"
	if label := p.model.Label; len(label.Classes) > 0 {
		answers = "prediction " + visible(label.Type) + ", probability double"
	}
	return fmt.Sprintf("@predicted =\n    PROCESS @rows\n    PRODUCE %s, %s\n    USING ML.Predict(%s);\n",
		strings.Join(slices.Compact(features), ", "), answers, literal(scriptPath(p.path)))
}

// scriptPath escapes what a script's path would take for a pattern or an escape.
func scriptPath(path string) string {
	return strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D").Replace(storage.Spell(path))
}

// nameable reports whether a script can give a column this name, and a terminal show it.
func nameable(name string) bool {
	const longest = 128
	if start, _, _ := strings.Cut(name, "]"); start != "" && strings.Trim(start, ", ") == "" {
		return false // in brackets it would be an array's rank, as in int[,]
	}
	return strings.TrimSpace(name) != "" && len(name) <= longest && visible(name) == name
}

func (p *Preview) dropUnnameable() {
	p.columns = slices.DeleteFunc(p.columns, func(column format.Column) bool {
		if !nameable(column.Name) {
			p.note("The field %s is left out, as no column can have that name.", diag.Quote(column.Name))
		}
		return !nameable(column.Name)
	})
}

// identifier puts a name in brackets unless the parser takes it as it is.
func identifier(name string) string {
	if number, isOurs := strings.CutPrefix(name, unnamed); isOurs && strings.Trim(number, "0123456789") == "" && number != "" {
		return name // of which there may be too many to parse each
	}
	if !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		source, err := syntax.Decode("", fmt.Appendf(nil, `@a = EXTRACT %s int FROM "a" USING Extractors.Csv();`, name))
		if err == nil {
			_, err = syntax.Parse(source)
		}
		if err == nil {
			return name
		}
	}
	return "[" + strings.ReplaceAll(name, "]", "]]") + "]"
}

// literal spells an argument in C#.
func literal(x any) string {
	switch x := x.(type) {
	case string:
		return `"` + visible(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(x)) + `"`
	case uint16:
		return "'" + visible(string(rune(x))) + "'"
	case []any:
		var pairs []string
		for _, pair := range x {
			pairs = append(pairs, "{"+literal(pair.([]any)[0])+", "+literal(pair.([]any)[1])+"}")
		}
		return "new SQL.MAP<string, string> {" + strings.Join(pairs, ", ") + "}"
	case *value.Encoding:
		switch x {
		case value.Unicode:
			return "Encoding.Unicode"
		case value.BigEndianUnicode:
			return "Encoding.BigEndianUnicode"
		}
		return "Encoding.GetEncoding(" + literal(x.Name()) + ")"
	}
	return fmt.Sprint(x)
}

// visible escapes, as C# does, what could drive a terminal or reorder its text.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\t\n\r", r); {
		case i >= 0:
			b.WriteString(`\` + "tnr"[i:i+1])
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04X`, unit)
			}
		}
	}
	return b.String()
}
