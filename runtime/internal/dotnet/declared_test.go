package dotnet

import (
	"slices"
	"strings"
	"testing"
)

func TestTypesInSource(t *testing.T) {
	const source = `using System; // public class Comment {
		#region it's {
		[Note("public class Text {")] public static partial class Top<T> where T : class {
			char c = '}'; string s = @"\""}" + "\"}" + $"{(c == '{' ? "a" : "b")}";
			public class Nested { }
		}
		class Internal { }
		namespace A.B { namespace C { public enum Kind { One } } /* } */ public record struct Pair(int X); }
		namespace D;
		public interface Last { }`
	if got, want := typesInSource(source), []className{{"", "Top"}, {"A.B.C", "Kind"}, {"A.B", "Pair"}, {"D", "Last"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Each of these takes many minutes if the scan is quadratic.
func TestLongDamagedSource(t *testing.T) {
	for _, piece := range []string{"/* ", `"\`, `'\`, "class a ", "namespace a{public class b{}"} {
		source := "public class First {}\n" + strings.Repeat(piece, 50_000)
		if got := typesInSource(source); len(got) == 0 || got[0].name != "First" || len(got[len(got)-1].namespace) > longestName {
			t.Errorf("with %q, %d types are found", piece, len(got))
		}
	}
}
