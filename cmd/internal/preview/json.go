package preview

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// samples is the namespace of the sample formats library.
const samples = "Microsoft.Analytics.Samples.Formats."

// objects gathers the members of JSON objects, by key in order of appearance.
type objects struct {
	count  int
	keys   []string
	values map[string][]json.RawMessage
}

// read takes the members of an object that has just opened. If the sample ends
// in a value, it returns the key of that.
func (o *objects) read(d *json.Decoder) (cutKey string, ok bool) {
	for o.count++; d.More(); {
		token, err := d.Token()
		key, isKey := token.(string)
		var raw json.RawMessage
		if err != nil || !isKey || d.Decode(&raw) != nil {
			return key, false
		}
		if o.values[key] == nil {
			o.keys = append(o.keys, key)
		}
		o.values[key] = append(o.values[key], raw)
	}
	_, err := d.Token()
	return "", err == nil
}

// objectsOf reads the outermost objects of an array or of JSON lines. If the
// first is cut off, it also returns the text from the member that is.
func objectsOf(text string) (o *objects, cutKey, rest string) {
	o = &objects{values: map[string][]json.RawMessage{}}
	for d, ok := json.NewDecoder(strings.NewReader(text)), true; ok; {
		switch token, _ := d.Token(); token {
		case json.Delim('['), json.Delim(']'):
		case json.Delim('{'):
			if cutKey, ok = o.read(d); !ok && o.count == 1 {
				return o, cutKey, strings.TrimLeft(text[d.InputOffset():], ": \t\r\n")
			}
		default:
			ok = false
		}
	}
	return o, "", ""
}

// withFiniteNumbers puts a double in place of NaN and Infinity, which the extractors read and encoding/json does not.
func withFiniteNumbers(text string) string {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|Infinity`).ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return "1e0"
	})
}

// isJSON reports whether a sample is JSON as far as it goes.
func isJSON(s sample) bool {
	for d := json.NewDecoder(strings.NewReader(s.text)); ; {
		if err := d.Decode(new(json.RawMessage)); err != nil {
			return err == io.EOF || err == io.ErrUnexpectedEOF && !s.whole
		}
	}
}

// guessJSON reports false if the sample does not start with JSON objects.
func (p *Preview) guessJSON(s sample) bool {
	o, key, list := objectsOf(withFiniteNumbers(s.text))
	if len(o.keys) == 0 && key == "" {
		return false
	}
	p.extractor = "Extractors.Json"
	if o.count == 1 && key == "" { // the rows may be the longest array in a single object
		for _, other := range o.keys {
			if raw := o.values[other][0]; raw[0] == '[' && len(raw) > len(list) {
				key, list = other, string(raw)
			}
		}
	}
	if inner, _, _ := objectsOf(list); strings.HasPrefix(list, "[") && len(inner.keys) > 0 && s.encoding == nil {
		p.note("The rows are taken to be the objects in %s. Extractors.Json() would read the object around them as one row.", literal(key))
		o, p.extractor = inner, samples+"Json.JsonExtractor"
		p.pass("rowpath", "['"+strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(key)+"'][*]")
	} else if s.encoding != nil {
		p.pass("encoding", s.encoding)
	}
	for _, key := range o.keys {
		values := slices.DeleteFunc(o.values[key], func(raw json.RawMessage) bool { return string(raw) == "null" })
		p.columns = append(p.columns, format.Column{Name: key, Type: settle(jsonType(values), len(values) < o.count, s.whole)})
	}
	p.noteSample(o.count, s.whole)
	return true
}

// jsonType keeps a string a string, unless it spells a date or a Guid.
func jsonType(values []json.RawMessage) *types.Type {
	texts, quoted := make([]string, len(values)), 0
	for i, raw := range values {
		if texts[i] = string(raw); json.Unmarshal(raw, &texts[i]) == nil {
			quoted++
		}
	}
	t := typeOf(texts, spelling{})
	if slices.ContainsFunc(texts, blank) || quoted > 0 && t != types.DateTime && t != types.Guid {
		return types.String
	}
	return t
}
