package jsondoc

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const event = `{"id":4711,"time":"2024-01-09T11:02:33","type":"search","tags":["a", "b",[],{}],"query":"caf\u00e9 \"雪\" \ud83d",` +
	`"context": {"ab":-0.5e+3, "on":true,"off":false},"value":null,"page":"/help/contact-and-directions"}`

// tree builds a value as encoding/json does.
func tree(d *Document, id ID) any {
	switch d.Nodes[id].Kind {
	case Bool:
		return d.Str(id) == "true"
	case Number:
		return json.Number(d.Str(id))
	case String:
		return strings.Clone(d.Str(id))
	case Array:
		elements := []any{}
		for child := range d.Children(id) {
			elements = append(elements, tree(d, child))
		}
		return elements
	case Object:
		members := map[string]any{}
		for child := range d.Children(id) {
			name := strings.Clone(d.Name(child))
			members[name] = tree(d, child)
		}
		return members
	}
	return nil
}

// checkScanner holds the scanner to jsontext, and the values to encoding/json.
func checkScanner(t *testing.T, text []byte) {
	strict, shallow, lenient := Document{}, Document{Levels: 1}, Document{JsonNet: true}
	problem := strict.ParseAll(text)
	if other := shallow.ParseAll(text); !reflect.DeepEqual(problem, other) {
		t.Fatalf("%q: %v, but with one level %v", text, problem, other)
	}
	keyed := Document{Keys: NewKeys([]string{"id", "type", "context"})}
	for _, before := range [][]byte{[]byte(event), text} { // from which it guesses
		_ = keyed.ParseAll(before)
		if other := keyed.ParseAll(text); !reflect.DeepEqual(problem, other) {
			t.Fatalf("%q: %v, but with keys %v", text, problem, other)
		}
	}
	if lenient.ParseAll(text) == nil {
		if again := lenient.appendIndented(nil, 0, 0, 1<<30); !json.Valid(again) {
			t.Fatalf("%q is reprinted as %q", text, again)
		}
	} else if problem == nil {
		t.Fatalf("%q is only valid without Json.NET's additions", text)
	}
	text = strict.Text
	if bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity")) || strict.passed != noLimit {
		return
	}
	valid := utf8.Valid(text) && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if valid != (problem == nil) {
		t.Fatalf("%q: valid is %v, but the problem is %v", text, valid, problem)
	} else if !valid {
		return
	}
	var want any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(tree(&strict, 0), want) || !reflect.DeepEqual(tree(&lenient, 0), want) {
		t.Fatalf("%q: got %v, want %v (%v)", text, tree(&strict, 0), want, err)
	}
	checkKeyedValues(t, &keyed, &strict)
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil || !bytes.Equal(appendCompact(nil, strict.Raw(0)), compact.Bytes()) {
		t.Fatalf("%q is compacted to %q (%v)", text, appendCompact(nil, strict.Raw(0)), err)
	}
}

// checkKeyedValues compares the wanted members with those of the whole tree, and writes their texts as strings.
func checkKeyedValues(t *testing.T, keyed, whole *Document) {
	if whole.Nodes[0].Kind != Object {
		return
	}
	slots := [][]ID{{None}, {None}, {None}}
	keyed.PlaceMembers(slots, 0, 0)
	for slot, name := range []string{"id", "type", "context"} {
		got, want := slots[slot][0], whole.Member(0, name)
		if (got == None) != (want == None) || got != None && !reflect.DeepEqual(tree(keyed, got), tree(whole, want)) {
			t.Fatalf("%q: %s differs with keys", whole.Text, name)
		}
	}
	for id := range ID(len(whole.Nodes)) {
		var back string
		if s := whole.Str(id); id < 20 && (json.Unmarshal(AppendString(nil, s), &back) != nil || back != s) {
			t.Fatalf("%q is written as %s", s, AppendString(nil, s))
		}
	}
}

func TestStopsAgreeWithThePortableOnes(t *testing.T) {
	text := make([]byte, 256*block)
	for i := range text {
		text[i] = byte(i + i/256)
	}
	fast, portable := make([]byte, len(text)/8), make([]byte, len(text)/8)
	markBlocks(fast, text)
	markBlocksPortable(portable, text)
	for i, c := range text {
		if stop := c < ' ' || c > 127 || c == '"' || c == '\\'; fast[i/8] != portable[i/8] || stop != (fast[i/8]>>(i%8)&1 == 1) {
			t.Fatalf("byte %#x at %d is marked wrongly", c, i)
		}
	}
}

func TestScannerAgreesWithJsontext(t *testing.T) {
	const likely = "\"\\{}[],: \n\x00\x1f0-.eE+u/*'t\xc3\xa9\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := []byte(event + strings.Repeat(" ", random.IntN(80)))
		for range random.IntN(3) {
			text[random.IntN(len(event))] = likely[random.IntN(len(likely))]
		}
		checkScanner(t, text)
	}
}

func TestEveryPrefixEndsTooSoon(t *testing.T) {
	for text, jsonNet := range map[string]bool{event: false, `{a:'it\'s', /* b */ "c":[-Infinity,NaN,], // d` + "\n}": true} {
		d := Document{JsonNet: jsonNet}
		for n := range len(text) {
			d.Reset([]byte(text[:n]))
			if id, stop := d.Parse(0); id != None || stop != n {
				t.Errorf("%q stops at %d", text[:n], stop)
			}
		}
	}
}

func TestNestingLimit(t *testing.T) {
	var d Document
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if problem := d.ParseAll(nested(MaxDepth)); problem != nil {
		t.Error(problem)
	}
	if problem := d.ParseAll(nested(MaxDepth + 1)); problem == nil || !strings.Contains(problem.Message, "1000 levels") {
		t.Errorf("got %v", problem)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte(event))
	f.Add([]byte(`{"id":true,"type":false,"context":12345678,"type":"\u2028\u0001\t","id":10}        `))
	f.Add([]byte(`{a:'b\'', /* c */ "d":[1,NaN,], // e` + "\n}"))
	f.Fuzz(checkScanner)
}

func BenchmarkParse(b *testing.B) {
	text := []byte(strings.Repeat(event+"\n", 1000))
	b.Run("scanner", func(b *testing.B) {
		d := Document{Levels: 1, Keys: NewKeys([]string{"type", "value"})}
		for b.SetBytes(int64(len(text))); b.Loop(); {
			d.Reset(text)
			for i := 0; i < len(text); i++ {
				_, i = d.Parse(i)
			}
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		var decoder jsontext.Decoder
		for b.SetBytes(int64(len(text))); b.Loop(); {
			decoder.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			for _, err := decoder.ReadToken(); err != io.EOF; _, err = decoder.ReadToken() {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
