package builtin

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/text"
	"github.com/usql/usql/lang/value/web"
)

func queryStringEntries() []Entry {
	return []Entry{
		impure(partial("static NameValueCollection HttpUtility.ParseQueryString(string query)", kernel(parseQueryString),
			`System.Web.HttpUtility.ParseQueryString("?q=a+b&n=1")["q"]`, `"a b"`)),
		impure(partial("static NameValueCollection HttpUtility.ParseQueryString(string query, Encoding encoding)", kernel(parseQueryString),
			`System.Web.HttpUtility.ParseQueryString("q=%e9", Encoding.GetEncoding(1252))["q"]`, `"é"`)),
	}
}

func nameValueEntries() []Entry {
	type name = nullable[string]
	const local = "var q = $x; "
	set, joinedAt := changeQuery((*nameValues).set), atName((*nameValues).joined)
	entries := expand([]Entry{
		total("string $T.this[string name]", map2((*nameValues).joined), `$x["A"]`, `"1,3"`),
		total("string $T.Get(string name)", map2((*nameValues).joined), `$x.Get("c")`, "(string)null"),
		partial("string $T.this[int index]", joinedAt, "$x[1]", `"2"`),
		partial("string $T.Get(int index)", joinedAt, "$x.Get(0)", `"1,3"`),
		total("string[] $T.GetValues(string name)", map2((*nameValues).values), `$x.GetValues("a")[1]`, `"3"`),
		partial("string[] $T.GetValues(int index)", atName((*nameValues).values), "$x.GetValues(0).Length", "2"),
		partial("string $T.GetKey(int index)", atName(func(_ *nameValues, key name) name { return key }), "$x.GetKey(1)", `"b"`),
		total("string[] $T.AllKeys", map1((*nameValues).names), "$x.AllKeys[1]", `"b"`),
		total("IReadOnlyList<string> $T.Keys", map1(func(q *nameValues) *itemList { return &itemList{items: q.Items()} }), "$x.Keys[0]", `"a"`),
		total("int $T.Count", map1(func(q *nameValues) int32 { return int32(len(q.names())) }), "$x.Count", "2"),
		total("bool $T.HasKeys()", map1(func(q *nameValues) bool {
			return slices.ContainsFunc(q.pairs, func(p nameValue) bool { return !p.name.Null })
		}), "$x.HasKeys()", "true"),
		total("string $T.ToString()", map1((*nameValues).String), `System.Web.HttpUtility.ParseQueryString("a=x%20y&b=").ToString()`, `"a=x+y&b="`),
		changing("string $T.this[string name] set", set, local+`q["a"] = "9";`, "q.ToString()", "a=9&b=2"),
		changing("void $T.Set(string name, string value)", set, local+`q.Set("c", "9");`, "q.AllKeys", "a,b,c"),
		changing("void $T.Add(string name, string value)", changeQuery(func(q *nameValues, p nameValue) { q.pairs = append(q.pairs, p) }),
			local+`q.Add("b", "9");`, `q["b"]`, "2,9"),
		changing("void $T.Remove(string name)", changeQuery(func(q *nameValues, p nameValue) { q.pairs = slices.DeleteFunc(q.pairs, named(p.name)) }),
			local+`q.Remove("a");`, "q.AllKeys", "b"),
		changing("void $T.Clear()", changeQuery(func(q *nameValues, _ nameValue) { q.pairs = nil }), local+"q.Clear();", "q.Count", "0"),
	}, "$T", "NameValueCollection", "$x", `System.Web.HttpUtility.ParseQueryString("a=1&b=2&a=3")`)
	return allImpure(entries)
}

// nameValues is a NameValueCollection. Names ignore case, and a value that had no name has the name null.
type nameValues struct{ pairs []nameValue }

type nameValue struct{ name, value nullable[string] }

// Clone implements Mutable.
func (q *nameValues) Clone() any { return &nameValues{slices.Clone(q.pairs)} }

// Items implements Collection.
func (q *nameValues) Items() (items []any) {
	for _, name := range q.names() {
		if items = append(items, name.Value); name.Null {
			items[len(items)-1] = nil
		}
	}
	return items
}

func parseQueryString(c *call) error {
	queries, encodings := read[string](c, 0), readOptional[*value.Encoding](c, types.KindClass, 1)
	decoder, buffer, count := state[web.FormDecoder](c), state[[]byte](c), 0
	decoder.ReadsUnits = true
	return eachResult(c, func(row int32) (*nameValues, error) {
		decoded := func(s string) nullable[string] {
			*buffer = decoder.Append((*buffer)[:0], s, encodings.or(row, value.UTF8))
			return nullable[string]{Value: string(*buffer)}
		}
		q, query := &nameValues{}, strings.TrimPrefix(queries[row], "?")
		count += strings.Count(query, "&") + 1
		if err := checkBoxed(row, count); err != nil || query == "" {
			return q, err
		}
		for field := range strings.SplitSeq(query, "&") {
			if name, rest, found := strings.Cut(field, "="); found {
				q.pairs = append(q.pairs, nameValue{decoded(name), decoded(rest)})
			} else {
				q.pairs = append(q.pairs, nameValue{nullable[string]{Null: true}, decoded(field)})
			}
		}
		return q, nil
	})
}

func named(name nullable[string]) func(nameValue) bool {
	return func(p nameValue) bool { return equalNullableStrings(text.OrdinalIgnoreCase, p.name, name) }
}

// groups returns the pairs by name, in the order in which the names first appear.
func (q *nameValues) groups() (groups [][]nameValue) {
	index := map[nullable[string]]int{}
	for _, p := range q.pairs {
		key := nullable[string]{string(text.OrdinalIgnoreCase.AppendKey(nil, p.name.Value)), p.name.Null}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], p)
	}
	return groups
}

func (q *nameValues) names() (names list[nullable[string]]) {
	for _, group := range q.groups() {
		names = append(names, group[0].name)
	}
	return names
}

func (q *nameValues) values(name nullable[string]) nullable[list[string]] {
	var values list[string]
	for _, p := range q.pairs {
		if named(name)(p) && !p.value.Null {
			values = append(values, p.value.Value)
		}
	}
	return nullable[list[string]]{values, values == nil}
}

func (q *nameValues) joined(name nullable[string]) nullable[string] {
	values := q.values(name)
	return nullable[string]{strings.Join(values.Value, ","), values.Null}
}

// set keeps the place and the spelling of a name that is there.
func (q *nameValues) set(p nameValue) {
	i := slices.IndexFunc(q.pairs, named(p.name))
	if i < 0 {
		q.pairs = append(q.pairs, p)
		return
	}
	q.pairs[i].value = p.value
	q.pairs = q.pairs[:i+1+len(slices.DeleteFunc(q.pairs[i+1:], named(p.name)))]
}

// String returns the query, encoded again.
func (q *nameValues) String() string {
	var s []byte
	for _, group := range q.groups() {
		for _, p := range group {
			if s = append(s, '&'); !p.name.Null {
				s = append(web.HTTPUtilityURLEncode.Append(s, group[0].name.Value), '=')
			}
			s = web.HTTPUtilityURLEncode.Append(s, p.value.Value)
		}
	}
	return string(s[min(1, len(s)):])
}

// atName makes the kernel of a member that takes an index, from the one that takes a name.
func atName[R any](f func(*nameValues, nullable[string]) R) Prepare {
	return try2(func(q *nameValues, index int32) (result R, err error) {
		names := q.names()
		if uint(index) >= uint(len(names)) {
			return result, argumentOutOfRange("there is no index %d among %d names", index, len(names))
		}
		return f(q, names[index]), nil
	})
}

// changeQuery makes the kernel of a member that may take a name, and then a value.
func changeQuery(change func(*nameValues, nameValue)) Prepare {
	return kernel(func(c *call) error {
		queries, count := read[*nameValues](c, 0), 0
		names, values := readOptional[nullable[string]](c, types.KindString, 1), readOptional[nullable[string]](c, types.KindString, 2)
		return eachResult(c, func(row int32) (struct{}, error) {
			p := nameValue{names.or(row, nullable[string]{}), values.or(row, nullable[string]{})}
			p.name.Value, p.value.Value = strings.Clone(p.name.Value), strings.Clone(p.value.Value)
			change(queries[row], p)
			count += len(queries[row].pairs)
			return struct{}{}, checkBoxed(row, count)
		})
	})
}
