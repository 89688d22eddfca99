// Package builtin is the C# library: a file for each .NET type, in which one
// entry holds a member's signature, kernel and example. The binder, the
// evaluator and the function reference all read those entries.
package builtin

import (
	"context"
	"math/rand/v2"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// Entry is one overload of a member.
type Entry struct {
	// Signature is a C# declaration, with .NET's own parameter names:
	//
	//	string String.Substring(int startIndex)
	//	int String.Length
	//	char String.this[int index]
	//	static DateTime DateTime.MinValue
	//	new DateTime(int year, int month, int day)
	//	static string String.Join(string separator, params object[] values)
	//	static bool Int32.TryParse(string s, out int result)
	//	static TimeSpan DateTime.operator -(DateTime d1, DateTime d2)
	//	static DateTimeOffset DateTimeOffset.operator implicit(DateTime dateTime)
	//	static IEnumerable<R> Enumerable.Select<T,R>(this IEnumerable<T> source, Func<T,R> selector)
	//	void List<T>.this[int index] set
	//	int StringBuilder.Length set
	Signature string
	// Throws and Impure are those of types.Member.
	Throws, Impure bool
	Kernel         Prepare
	Example        Example
}

// Example is a C# expression that uses a member, and a C# expression, a literal
// where there is one, with the same value.
type Example struct{ Code, Result string }

// Prepare makes a kernel for one call in a script, on one thread. What the
// kernel keeps between batches needs no lock.
type Prepare func(site *Site) Kernel

// Site is a call in a script.
type Site struct {
	Run *Run
	// Args are the types of the receiver, if any, and the arguments, with type
	// parameters filled in.
	Args   []*types.Type
	Result *types.Type
	// ChangesArrays is set if the expression changes some array in place, so that a part of one cannot stand for a copy.
	ChangesArrays bool
	// Boxed counts the bytes that the expression has ever put into collections.
	Boxed *int64
}

// Run is what all expressions of one run share.
type Run struct {
	// Context ends work that could take long within one batch.
	Context context.Context
	// Now is the run's one value of DateTime.UtcNow.
	Now value.DateTime
	// Functions, if not nil, finds the members that the engine was given.
	Functions func(*types.Member) *Entry
	// Random, if not nil, gives Guid.NewGuid() and new Random() values that a second run repeats. It serves one thread.
	Random *rand.ChaCha8
}

// Kernel sets the given rows of out, which has been Reset, from the same rows
// of args, and sets those of an out argument too. The receiver is never null,
// and there is at least one row. An argument that is Constant is worth
// preparing once. A row that fails is reported with an *Exception.
type Kernel func(out *vector.Vector, args []*vector.Vector, rows []int32) error

// Exception is a .NET exception on one row. The evaluator adds the place in
// the script and the data.
type Exception struct {
	Row     int32
	Type    string // such as FormatException
	Message string // names the offending value
	Fix     string

	inner     *Exception
	parameter string // ArgumentException.ParamName
}

func (e *Exception) Error() string { return e.Message }
