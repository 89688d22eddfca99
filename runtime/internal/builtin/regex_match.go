package builtin

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/regex"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

func captureEntries() []Entry {
	return []Entry{
		{Signature: "string Capture.Value", Kernel: map1((*group).String),
			Example: Example{`Regex.Match("a12", @"\d+").Value`, `"12"`}},
		{Signature: "string Capture.ToString()", Kernel: map1((*group).String),
			Example: Example{`Regex.Match("a12", @"\d+").ToString()`, `"12"`}},
		{Signature: "int Capture.Index", Kernel: map1(func(g *group) int32 { return int32(g.match.Index(g.slot)) }),
			Example: Example{`Regex.Match("😀12", @"\d+").Index`, `2`}},
		{Signature: "int Capture.Length", Kernel: map1(func(g *group) int32 { return int32(wtf8.Len(g.String())) }),
			Example: Example{`Regex.Match("a12", @"\d+").Length`, `2`}},
	}
}

func groupEntries() []Entry {
	return []Entry{
		{Signature: "bool Group.Success", Kernel: map1(func(g *group) bool { return g.match.Success(g.slot) }),
			Example: Example{`Regex.Match("a", "a(b)?").Groups[1].Success`, `false`}},
		{Signature: "string Group.Name", Kernel: map1(func(g *group) string { return g.match.Regex().Name(g.slot) }),
			Example: Example{`Regex.Match("a", "(?<x>a)").Groups[1].Name`, `"x"`}},
		{Signature: "CaptureCollection Group.Captures", Throws: true, Kernel: kernel(groupCaptures),
			Example: Example{`Regex.Match("abc", "(.)+").Groups[1].Captures.Count`, `3`}},
	}
}

func matchEntries() []Entry {
	return []Entry{
		{Signature: "static Match Match.Empty", Kernel: constant(&group{match: regex.NoMatch}),
			Example: Example{`Match.Empty.Success`, `false`}},
		{Signature: "GroupCollection Match.Groups", Kernel: map1(func(g *group) *groupCollection { return (*groupCollection)(g) }),
			Example: Example{`Regex.Match("ab", "(a)(b)").Groups.Count`, `3`}},
		{Signature: "Match Match.NextMatch()", Throws: true, Kernel: kernel(nextMatch),
			Example: Example{`Regex.Match("1 22", @"\d+").NextMatch().Value`, `"22"`}},
		{Signature: "string Match.Result(string replacement)", Throws: true, Kernel: kernel(matchResult),
			Example: Example{`Regex.Match("k=v", "(.)=(.)").Result("$2:$1")`, `"v:k"`}},
	}
}

func groupCollectionEntries() []Entry {
	return []Entry{
		{Signature: "int GroupCollection.Count", Kernel: map1((*groupCollection).count),
			Example: Example{`Regex.Match("b", "(a)").Groups.Count`, `1`}},
		{Signature: "Group GroupCollection.this[int groupnum]", Kernel: groupBy(func(re *regex.Regex, n int32) int { return re.Slot(int(n)) }),
			Example: Example{`Regex.Match("k=v", "(.)=(.)").Groups[2].Value`, `"v"`}},
		{Signature: "Group GroupCollection.this[string groupname]", Throws: true, Kernel: groupBy((*regex.Regex).NamedSlot),
			Example: Example{`Regex.Match("k=v", "(?<key>.)=").Groups["key"].Value`, `"k"`}},
	}
}

func matchCollectionEntries() []Entry {
	return []Entry{
		{Signature: "int MatchCollection.Count", Kernel: map1((*matchCollection).count),
			Example: Example{`Regex.Matches("1 22", @"\d+").Count`, `2`}},
		{Signature: "Match MatchCollection.this[int i]", Throws: true, Kernel: kernel(matchAt),
			Example: Example{`Regex.Matches("1 22", @"\d+")[1].Value`, `"22"`}},
	}
}

func captureCollectionEntries() []Entry {
	return []Entry{
		{Signature: "int CaptureCollection.Count", Kernel: map1((*matchCollection).count),
			Example: Example{`Regex.Match("abc", ".+").Captures.Count`, `1`}},
		{Signature: "Capture CaptureCollection.this[int i]", Throws: true, Kernel: kernel(matchAt),
			Example: Example{`Regex.Match("abc", "(.)+").Groups[1].Captures[1].Value`, `"b"`}},
	}
}

// group is a Group, and with slot 0 a Match or a Capture. Its text is a view of the input.
type group struct {
	match *regex.Match
	slot  int
}

func (g *group) String() string { return g.match.Value(g.slot) }

// Keep implements Transient.
func (g *group) Keep() any { return &group{&regex.Detach(g.match)[0], g.slot} }

// groupCollection is a match seen as its groups.
type groupCollection group

func (g *groupCollection) count() int32 { return int32(len(g.match.Regex().GroupNumbers())) }

// Keep implements Transient.
func (g *groupCollection) Keep() any { return &groupCollection{match: &regex.Detach(g.match)[0]} }

// Items implements Collection.
func (g *groupCollection) Items() []any {
	match, items := &regex.Detach(g.match)[0], make([]any, g.count())
	for slot := range items {
		items[slot] = &group{match, slot}
	}
	return items
}

// matchCollection is a MatchCollection or a CaptureCollection.
type matchCollection struct {
	matches []*regex.Match
	items   []any // made when first asked for
}

func (m *matchCollection) count() int32 { return int32(len(m.matches)) }

// Keep implements Transient. The copy has its items, as threads may share it.
func (m *matchCollection) Keep() any {
	kept := &matchCollection{items: m.Items()}
	for _, item := range kept.items {
		kept.matches = append(kept.matches, item.(*group).match)
	}
	return kept
}

// Items implements Collection.
func (m *matchCollection) Items() []any {
	if len(m.items) != len(m.matches) {
		groups := make([]group, len(m.matches))
		m.items = make([]any, len(m.matches))
		detached := regex.Detach(m.matches...)
		for i := range detached {
			groups[i].match, m.items[i] = &detached[i], &groups[i]
		}
	}
	return m.items
}

// spreadMatches sets lists to the matches of rows of v, using *groups, or gives nil if v has something else.
func spreadMatches(lists *vector.Vector, groups *[]group, v *vector.Vector, rows []int32) *vector.Vector {
	spans, all := lists.Spans(), (*groups)[:0]
	for _, row := range rows {
		collection, ok := v.Objects[row].(*matchCollection)
		if !ok {
			return nil
		}
		spans[row] = vector.Span{Offset: uint32(len(all)), Len: uint32(len(collection.matches))}
		for _, match := range collection.matches {
			all = append(all, group{match: match})
		}
	}
	*groups = all
	lists.Children[0].Reset(len(all))
	for i := range all {
		lists.Children[0].Objects[i] = &all[i]
	}
	return lists
}

func groupBy[K any](slot func(*regex.Regex, K) int) Prepare {
	return kernel(func(c *call) error {
		collections, keys, groups, out := read[*groupCollection](c, 0), read[K](c, 1), slab[group](c), c.out.Objects
		for _, row := range c.rows {
			match := collections[row].match
			groups[row] = group{match, slot(match.Regex(), keys[row])}
			out[row] = &groups[row]
		}
		return nil
	})
}

func matchAt(c *call) error {
	collections, indexes, groups := read[*matchCollection](c, 0), read[int32](c, 1), slab[group](c)
	return eachResult(c, func(row int32) (*group, error) {
		matches, i := collections[row].matches, indexes[row]
		if uint(i) >= uint(len(matches)) {
			return nil, throw("ArgumentOutOfRangeException", "check Count first", "index %d is outside a collection of %d", i, len(matches))
		}
		groups[row].match = matches[i]
		return &groups[row], nil
	})
}

func nextMatch(c *call) error {
	matches, matcher, groups := read[*group](c, 0), state[regex.Matcher](c), slab[group](c)
	return eachResult(c, func(row int32) (_ *group, err error) {
		groups[row].match, err = matcher.Next(matches[row].match)
		return &groups[row], err
	})
}

func groupCaptures(c *call) error {
	groups, matcher := read[*group](c, 0), state[regex.Matcher](c)
	return eachResult(c, func(row int32) (*matchCollection, error) {
		captures, err := matcher.Captures(groups[row].match, groups[row].slot)
		return &matchCollection{matches: captures}, err
	})
}

func matchResult(c *call) error {
	matches, replacements, template := read[*group](c, 0), read[string](c, 1), state[regex.Template](c)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		match := matches[row].match
		if !match.Success(0) {
			return nil, throw("NotSupportedException", "test Success first", "there is no match to put in %s", diag.Quote(replacements[row]))
		}
		*template = match.Regex().Template(*template, replacements[row])
		return template.Append(dst, match)
	})
}
