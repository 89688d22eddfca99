package dotnet

import (
	"slices"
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
	if got, want := typesInSource(source), []string{".Top", "A.B.C.Kind", "A.B.Pair", "D.Last"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
