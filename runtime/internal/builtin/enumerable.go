package builtin

import (
	"slices"
	"strings"
)

// listing returns the entry of a member whose example gives a sequence, shown with commas.
func listing(signature string, kernel Prepare, code, elements string) Entry {
	return partial(signature, kernel, `String.Join(",", `+code+`)`, `"`+elements+`"`)
}

// impure marks an entry that changes something, or makes something that can be changed.
func impure(e Entry) Entry {
	e.Impure = true
	return e
}

// allImpure marks the entries of a type whose members all make, change or read what can change.
func allImpure(entries []Entry) []Entry {
	for i := range entries {
		entries[i].Impure = true
	}
	return entries
}

// changing returns the entry of a member whose example is statements, after which shown is a sequence.
func changing(signature string, kernel Prepare, statements, shown, elements string) Entry {
	return impure(partial(signature, kernel,
		`((Func<string>)(() => { `+statements+` return String.Join(",", `+shown+`); }))()`, `"`+elements+`"`))
}

// withComparer returns entries, each followed by its overload that also takes a comparer of type parameter.
// The examples end their call with "$c", and are such that StringComparer.Ordinal changes nothing.
func withComparer(parameter string, entries ...Entry) []Entry {
	both := make([]Entry, 0, 2*len(entries))
	for _, e := range entries {
		other, comma := e, ", "
		if strings.HasSuffix(e.Signature, "()") {
			comma = ""
		}
		other.Signature = strings.TrimSuffix(e.Signature, ")") + comma + parameter + " comparer)"
		e.Example.Code = strings.Replace(e.Example.Code, "$c", "", 1)
		other.Example.Code = strings.NewReplacer("($c", "(StringComparer.Ordinal", "$c", ", StringComparer.Ordinal").Replace(other.Example.Code)
		both = append(both, e, other)
	}
	return both
}

// samples fills in the sequences that examples share.
func samples(entries []Entry) []Entry {
	return expand(entries, "$n", "new[] { 3, 1, 4, 1 }", "$w", `new[] { "bee", "ant", "wasp", "ant" }`)
}

func enumerableEntries() []Entry {
	entries := slices.Concat(projectionEntries(), partitionEntries(), setEntries(), groupByEntries(), elementEntries(), reductionEntries())
	for i := range entries {
		entries[i].Signature = "static " + strings.Replace(entries[i].Signature, " ~", " Enumerable.", 1)
	}
	return samples(expand(entries, "$s", "this IEnumerable<T> source", "$p", "Func<T,bool> predicate", "$k", "Func<T,K> keySelector"))
}

func projectionEntries() []Entry {
	return []Entry{
		listing("IEnumerable<T> ~Where<T>($s, $p)", spreadable(linq.where, linq.whereAll), "$n.Where(n => n > 1)", "3,4"),
		listing("IEnumerable<T> ~Where<T>($s, Func<T,int,bool> predicate)", spreadable(linq.where, linq.whereAll), "$n.Where((n, i) => i % 2 == 0)", "3,4"),
		listing("IEnumerable<R> ~Select<T,R>($s, Func<T,R> selector)", spreadable(linq.project, linq.spreadMapped), "$n.Select(n => n * 2)", "6,2,8,2"),
		listing("IEnumerable<R> ~Select<T,R>($s, Func<T,int,R> selector)", spreadable(linq.project, linq.spreadMapped), "$n.Select((n, i) => n * i)", "0,1,8,3"),
		listing("IEnumerable<R> ~SelectMany<T,R>($s, Func<T,IEnumerable<R>> selector)", lazy(linq.selectMany),
			`new[] { "a b", "c" }.SelectMany(s => s.Split(' '))`, "a,b,c"),
		listing("IEnumerable<R> ~SelectMany<T,R>($s, Func<T,int,IEnumerable<R>> selector)", lazy(linq.selectMany),
			"$n.SelectMany((n, i) => Enumerable.Repeat(n, i))", "1,4,4,1,1,1"),
		listing("IEnumerable<R> ~SelectMany<T,C,R>($s, Func<T,IEnumerable<C>> collectionSelector, Func<T,C,R> resultSelector)", lazy(linq.selectMany),
			`new[] { 1, 2 }.SelectMany(n => "ab", (n, c) => c + "" + n)`, "a1,b1,a2,b2"),
		listing("IEnumerable<R> ~SelectMany<T,C,R>($s, Func<T,int,IEnumerable<C>> collectionSelector, Func<T,C,R> resultSelector)", lazy(linq.selectMany),
			"new[] { 10, 20 }.SelectMany((n, i) => new[] { i }, (n, i) => n + i)", "10,21"),
		listing("IEnumerable<R> ~Zip<T,U,R>(this IEnumerable<T> first, IEnumerable<U> second, Func<T,U,R> resultSelector)", lazy(linq.zip),
			`$n.Zip("ab", (n, c) => c + "" + n)`, "a3,b1"),
		listing("IEnumerable<R> ~Cast<R>(this IEnumerable<object> source)", spreadable(castElements, linq.castAll), "new object[] { 1, 2 }.Cast<int>()", "1,2"),
		listing("IEnumerable<R> ~OfType<R>(this IEnumerable<object> source)", spreadable(linq.ofType, linq.castAll), `new object[] { 1, "a", null }.OfType<string>()`, "a"),
		listing("IEnumerable<T> ~AsEnumerable<T>($s)", lazy(nil), `"ab".AsEnumerable()`, "a,b"),
		listing("IEnumerable<int> ~Range(int start, int count)", querySite{operator: linq.rangeOf, generates: true}.prepare, "Enumerable.Range(2, 3)", "2,3,4"),
		listing("IEnumerable<T> ~Repeat<T>(T element, int count)", querySite{operator: linq.repeat, generates: true}.prepare, `Enumerable.Repeat("a", 2)`, "a,a"),
		listing("IEnumerable<T> ~Empty<T>()", lazy(linq.empty), "Enumerable.Empty<int>()", ""),
		listing("T[] ~ToArray<T>($s)", eager(linq.convertAll), "Enumerable.Range(1, 2).ToArray()", "1,2"),
		impure(listing("List<T> ~ToList<T>($s)", eager(linq.convertAll), "Enumerable.Range(1, 2).ToList()", "1,2")),
	}
}

func partitionEntries() []Entry {
	return append(withComparer("IComparer<K>",
		listing("IOrderedEnumerable<T> ~OrderBy<T,K>($s, $k)", sortedBy(sorting{}), "$w.OrderBy(w => w$c)", "ant,ant,bee,wasp"),
		listing("IOrderedEnumerable<T> ~OrderByDescending<T,K>($s, $k)", sortedBy(sorting{descending: true}),
			"$w.OrderByDescending(w => w$c)", "wasp,bee,ant,ant"),
		listing("IOrderedEnumerable<T> ~ThenBy<T,K>(this IOrderedEnumerable<T> source, $k)", sortedBy(sorting{subordinate: true}),
			"$w.OrderBy(w => -w.Length).ThenBy(w => w$c)", "wasp,ant,ant,bee"),
		listing("IOrderedEnumerable<T> ~ThenByDescending<T,K>(this IOrderedEnumerable<T> source, $k)", sortedBy(sorting{descending: true, subordinate: true}),
			"$w.OrderBy(w => w.Length).ThenByDescending(w => w$c)", "bee,ant,ant,wasp"),
	),
		listing("IEnumerable<T> ~Reverse<T>($s)", spreadable(walking(linq.reversed), linq.reverseAll), "$n.Reverse()", "1,4,1,3"),
		listing("IEnumerable<T> ~Take<T>($s, int count)", spreadable(linq.take, linq.takeAll), "$n.Take(2)", "3,1"),
		listing("IEnumerable<T> ~Skip<T>($s, int count)", spreadable(linq.skip, linq.skipAll), "$n.Skip(2)", "4,1"),
		listing("IEnumerable<T> ~TakeLast<T>($s, int count)", tail(true), "$n.TakeLast(3)", "1,4,1"),
		listing("IEnumerable<T> ~SkipLast<T>($s, int count)", tail(false), "$n.SkipLast(3)", "3"),
		listing("IEnumerable<T> ~TakeWhile<T>($s, $p)", lazy(linq.takeWhile), "$n.TakeWhile(n => n < 4)", "3,1"),
		listing("IEnumerable<T> ~TakeWhile<T>($s, Func<T,int,bool> predicate)", lazy(linq.takeWhile), "$n.TakeWhile((n, i) => n > i)", "3"),
		listing("IEnumerable<T> ~SkipWhile<T>($s, $p)", lazy(linq.skipWhile), "$n.SkipWhile(n => n < 4)", "4,1"),
		listing("IEnumerable<T> ~SkipWhile<T>($s, Func<T,int,bool> predicate)", lazy(linq.skipWhile), "$n.SkipWhile((n, i) => n > i)", "1,4,1"),
		listing("IEnumerable<T> ~Concat<T>(this IEnumerable<T> first, IEnumerable<T> second)", lazy(linq.concat), "$n.Concat(new[] { 5 })", "3,1,4,1,5"),
		listing("IEnumerable<T> ~Append<T>($s, T element)", lazy(linq.append), "$n.Append(5)", "3,1,4,1,5"),
		listing("IEnumerable<T> ~Prepend<T>($s, T element)", lazy(linq.prepend), "$n.Prepend(5)", "5,3,1,4,1"),
		listing("IEnumerable<T> ~DefaultIfEmpty<T>($s)", lazy(linq.defaultIfEmpty), "new int[0].DefaultIfEmpty()", "0"),
		listing("IEnumerable<T> ~DefaultIfEmpty<T>($s, T defaultValue)", lazy(linq.defaultIfEmpty), "new int[0].DefaultIfEmpty(7)", "7"),
	)
}

func setEntries() []Entry {
	const pair = "<T>(this IEnumerable<T> first, IEnumerable<T> second)"
	return withComparer("IEqualityComparer<T>",
		listing("IEnumerable<T> ~Distinct<T>($s)", spreadable(linq.distinct, linq.distinctAll), "$w.Distinct($c)", "bee,ant,wasp"),
		listing("IEnumerable<T> ~Union"+pair, spreadable(linq.union, linq.unionAll), `$w.Union(new[] { "fly", "bee" }$c)`, "bee,ant,wasp,fly"),
		listing("IEnumerable<T> ~Intersect"+pair, spreadable(linq.intersect, linq.intersectAll), `$w.Intersect(new[] { "fly", "ant" }$c)`, "ant"),
		listing("IEnumerable<T> ~Except"+pair, spreadable(linq.except, linq.exceptAll), `$w.Except(new[] { "fly", "bee" }$c)`, "ant,wasp"),
		partial("bool ~SequenceEqual"+pair, eager(linq.sequenceEqual), `"a b".Split(' ').SequenceEqual(new[] { "a", "b" }$c)`, "true"),
		partial("bool ~Contains<T>($s, T value)", eager(linq.contains), `$w.Skip(1).Contains("bee"$c)`, "false"),
		impure(listing("HashSet<T> ~ToHashSet<T>($s)", eager(linq.toTable), "$w.ToHashSet($c)", "bee,ant,wasp")),
	)
}

func groupByEntries() []Entry {
	const join = "<T,U,K,R>(this IEnumerable<T> outer, IEnumerable<U> inner, Func<T,K> outerKeySelector, Func<U,K> innerKeySelector, "
	return withComparer("IEqualityComparer<K>",
		listing("IEnumerable<IGrouping<K,T>> ~GroupBy<T,K>($s, $k)", spreadable(linq.groupBy, linq.groupAll),
			"$w.GroupBy(w => w$c).Select(g => g.Key + g.Count())", "bee1,ant2,wasp1"),
		listing("IEnumerable<IGrouping<K,E>> ~GroupBy<T,K,E>($s, $k, Func<T,E> elementSelector)", spreadable(linq.groupBy, linq.groupAll),
			"$w.GroupBy(w => w, w => w.Length$c).Select(g => g.Sum())", "3,6,4"),
		listing("IEnumerable<R> ~GroupBy<T,K,R>($s, $k, Func<K,IEnumerable<T>,R> resultSelector)", spreadable(linq.groupBy, linq.groupAll),
			"$w.GroupBy(w => w, (key, all) => key + all.Count()$c)", "bee1,ant2,wasp1"),
		listing("IEnumerable<R> ~GroupBy<T,K,E,R>($s, $k, Func<T,E> elementSelector, Func<K,IEnumerable<E>,R> resultSelector)", spreadable(linq.groupBy, linq.groupAll),
			"$w.GroupBy(w => w, w => w.Length, (key, all) => key + all.Sum()$c)", "bee3,ant6,wasp4"),
		listing("ILookup<K,T> ~ToLookup<T,K>($s, $k)", eager(linq.toLookup), `$w.ToLookup(w => w$c)["ant"]`, "ant,ant"),
		listing("ILookup<K,E> ~ToLookup<T,K,E>($s, $k, Func<T,E> elementSelector)", eager(linq.toLookup), `$w.ToLookup(w => w, w => w.Length$c)["ant"]`, "3,3"),
		impure(partial("Dictionary<K,T> ~ToDictionary<T,K>($s, $k)", eager(linq.toDictionary), `$w.Take(2).ToDictionary(w => w.ToUpper()$c)["ANT"]`, `"ant"`)),
		impure(partial("Dictionary<K,E> ~ToDictionary<T,K,E>($s, $k, Func<T,E> elementSelector)", eager(linq.toDictionary),
			`$w.Take(3).ToDictionary(w => w, w => w.Length$c)["wasp"]`, "4")),
		listing("IEnumerable<R> ~Join"+join+"Func<T,U,R> resultSelector)", joining(false),
			`new[] { "ant", "fly" }.Join($w, a => a, b => b, (a, b) => a + b$c)`, "antant,antant"),
		listing("IEnumerable<R> ~GroupJoin"+join+"Func<T,IEnumerable<U>,R> resultSelector)", joining(true),
			`new[] { "ant", "fly" }.GroupJoin($w, a => a, b => b, (a, all) => a + all.Count()$c)`, "ant2,fly0"),
	)
}

func elementEntries() []Entry {
	return []Entry{
		partial("T ~First<T>($s)", picking(pickFirst, false), "$n.First()", "3"),
		partial("T ~First<T>($s, $p)", picking(pickFirst, false), "$n.First(n => n > 3)", "4"),
		partial("T ~FirstOrDefault<T>($s)", picking(pickFirst, true), "new int[0].FirstOrDefault()", "0"),
		partial("T ~FirstOrDefault<T>($s, $p)", picking(pickFirst, true), "$n.FirstOrDefault(n => n > 4)", "0"),
		partial("T ~Last<T>($s)", picking(pickLast, false), "$n.Last()", "1"),
		partial("T ~Last<T>($s, $p)", picking(pickLast, false), "$n.Last(n => n > 1)", "4"),
		partial("T ~LastOrDefault<T>($s)", picking(pickLast, true), "new int[0].LastOrDefault()", "0"),
		partial("T ~LastOrDefault<T>($s, $p)", picking(pickLast, true), "$n.LastOrDefault(n => n > 4)", "0"),
		partial("T ~Single<T>($s)", picking(pickSingle, false), "new[] { 7 }.Single()", "7"),
		partial("T ~Single<T>($s, $p)", picking(pickSingle, false), "$n.Single(n => n > 3)", "4"),
		partial("T ~SingleOrDefault<T>($s)", picking(pickSingle, true), "new int[0].SingleOrDefault()", "0"),
		partial("T ~SingleOrDefault<T>($s, $p)", picking(pickSingle, true), "$n.SingleOrDefault(n => n > 4)", "0"),
		partial("T ~ElementAt<T>($s, int index)", picking(pickAt, false), "$n.Skip(1).ElementAt(1)", "4"),
		partial("T ~ElementAtOrDefault<T>($s, int index)", picking(pickAt, true), "$n.ElementAtOrDefault(9)", "0"),
	}
}

func reductionEntries() []Entry {
	return slices.Concat([]Entry{
		partial("bool ~Any<T>($s)", eager(linq.any), "$n.Any()", "true"),
		partial("bool ~Any<T>($s, $p)", eager(linq.any), "$n.Any(n => n > 4)", "false"),
		partial("bool ~All<T>($s, $p)", eager(linq.all), "$n.All(n => n > 0)", "true"),
		partial("int ~Count<T>($s)", eager(linq.count), "$n.Count()", "4"),
		partial("int ~Count<T>($s, $p)", eager(linq.count), "$n.Count(n => n == 1)", "2"),
		partial("long ~LongCount<T>($s)", eager(linq.count), "$n.LongCount()", "4L"),
		partial("long ~LongCount<T>($s, $p)", eager(linq.count), "$n.LongCount(n => n == 1)", "2L"),
		partial("T ~Min<T>($s)", extreme(-1), "$n.Min()", "1"),
		partial("R ~Min<T,R>($s, Func<T,R> selector)", extreme(-1), "$w.Min(w => w.Length)", "3"),
		partial("T ~Max<T>($s)", extreme(1), "$w.Max()", `"wasp"`),
		partial("R ~Max<T,R>($s, Func<T,R> selector)", extreme(1), "$w.Max(w => w.Length)", "4"),
		partial("T ~Aggregate<T>($s, Func<T,T,T> func)", eager(linq.aggregate), "$n.Aggregate((a, n) => a * n)", "12"),
		partial("A ~Aggregate<T,A>($s, A seed, Func<A,T,A> func)", eager(linq.aggregate), `$n.Aggregate("", (a, n) => n + a)`, `"1413"`),
		partial("R ~Aggregate<T,A,R>($s, A seed, Func<A,T,A> func, Func<A,R> resultSelector)", eager(linq.aggregate),
			"$n.Aggregate(0, (a, n) => a + n, a => a / 2.0)", "4.5"),
	},
		sumEntries("int", "double", summing(false, addInts, wholeSum[int32]), summing(true, addLongs[int32], floatMean[int64, float64])),
		sumEntries("long", "double", summing(false, addLongs[int64], wholeSum[int64]), summing(true, addLongs[int64], floatMean[int64, float64])),
		sumEntries("float", "float", summing(false, addFloats[float32], floatMean[float64, float32]), summing(true, addFloats[float32], floatMean[float64, float32])),
		sumEntries("double", "double", summing(false, addFloats[float64], floatMean[float64, float64]), summing(true, addFloats[float64], floatMean[float64, float64])),
		sumEntries("decimal", "decimal", summing(false, addDecimals, decimalMean), summing(true, addDecimals, decimalMean)),
	)
}

// sumEntries returns Sum and Average for a type and its nullable form.
func sumEntries(number, mean string, sum, average Prepare) (entries []Entry) {
	for _, mark := range []string{"", "?"} {
		entries = append(entries, expand([]Entry{
			partial("$N ~Sum(this IEnumerable<$N> source)", sum, "new $N[] { 1, 4 }.Sum()", "($N)5"),
			partial("$N ~Sum<T>($s, Func<T,$N> selector)", sum, "$n.Sum(n => ($N)n)", "($N)9"),
			partial("$M ~Average(this IEnumerable<$N> source)", average, "new $N[] { 1, 4 }.Average()", "($M)2.5"),
			partial("$M ~Average<T>($s, Func<T,$N> selector)", average, "$n.Average(n => ($N)n)", "($M)2.25"),
		}, "$N", number+mark, "$M", mean+mark)...)
	}
	return entries
}
