// Package regex runs .NET regular expressions on WTF-8 text.
//
// The regexp2 library parses every pattern and defines what it means. It
// matches on a slice of UTF-16 units, though, so the common patterns are also
// compiled from its tree to a program. A sieve runs that on many texts at
// once, and a machine backtracks where the sieve cannot decide. A search that
// the machine cannot finish quickly goes to the library, which has the time limit.
package regex

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
)

// Options is .NET's RegexOptions.
type Options int32

// The options, numbered as in .NET and in the library.
const (
	IgnoreCase Options = 1 << iota
	Multiline
	ExplicitCapture
	Compiled
	Singleline
	IgnorePatternWhitespace
	RightToLeft
	_
	ECMAScript
	CultureInvariant
)

// TimeLimit is the longest that the search for one match may take.
const TimeLimit = 5 * time.Second

const (
	maxPatternBytes = 1 << 20
	maxNesting      = 1000
	maxStackSlots   = 16 << 20
)

// Regex is a compiled pattern. It is safe for concurrent use.
type Regex struct {
	Source
	library *regexp2.Regexp
	program *program // nil if only the library can run the pattern
	numbers []int    // the number of the group in each slot, ascending
	names   []string // and its name
}

// Source is what a Regex is compiled from.
type Source struct {
	Pattern string
	Options Options
	Timeout time.Duration // shortens TimeLimit if above zero
}

// Compile compiles a pattern, of which it keeps a copy.
func Compile(source Source) (*Regex, error) {
	if err := source.Options.check(); err != nil {
		return nil, err
	}
	pattern, err := translate(source.Pattern)
	if err != nil {
		return nil, err
	}
	source.Pattern = strings.Clone(source.Pattern)
	options := source.Options &^ (Compiled | CultureInvariant)
	mode := regexp2.RegexOptions(options)
	if options&ECMAScript != 0 && strings.Contains(strings.ToLower(pattern), `\p{`) {
		mode |= regexp2.Unicode // or the library would read \p as the letter p
	}
	library, err := regexp2.Compile(withoutPrefix(pattern), mode, regexp2.OptionMaxBacktrackingStackSize(maxStackSlots))
	if err != nil {
		return nil, withoutPattern(err)
	}
	library.MatchTimeout = TimeLimit
	if source.Timeout > 0 {
		library.MatchTimeout = min(source.Timeout, TimeLimit)
	}
	re := &Regex{Source: source, library: library, numbers: library.GetGroupNumbers()}
	slices.Sort(re.numbers)
	for _, number := range re.numbers {
		re.names = append(re.names, cmp.Or(library.GroupNameFromNumber(number), strconv.Itoa(number)))
	}
	if options&(RightToLeft|ECMAScript) == 0 {
		tree, err := syntax.Parse(pattern, syntax.ParseOptions{RegexOptions: syntax.RegexOptions(options)})
		if err != nil {
			return nil, withoutPattern(err)
		}
		re.program = compileProgram(tree.Root, re.numbers)
	}
	return re, nil
}

func (o Options) check() error {
	if o < 0 || o >= CultureInvariant<<1 || o&(RightToLeft<<1) != 0 {
		return fmt.Errorf("%d is not a combination of RegexOptions", o)
	}
	if o&ECMAScript != 0 && o&^(ECMAScript|IgnoreCase|Multiline|Compiled|CultureInvariant) != 0 {
		return errors.New("RegexOptions.ECMAScript combines only with IgnoreCase, Multiline and Compiled")
	}
	return nil
}

// withoutPattern keeps the cause of a syntax error; callers name the pattern.
func withoutPattern(err error) error {
	cause, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err
	case len(cause.Args) == 0:
		return errors.New(string(cause.Code))
	}
	return fmt.Errorf(string(cause.Code), cause.Args...)
}

// String returns the pattern.
func (re *Regex) String() string { return re.Pattern }

// Name returns the name of the group in a slot, or "".
func (re *Regex) Name(slot int) string {
	if slot < 0 {
		return ""
	}
	return re.names[slot]
}

// GroupNumbers returns the numbers of the groups, from 0. Do not change it.
func (re *Regex) GroupNumbers() []int { return re.numbers }

// GroupNames returns the names of the groups in that order. Do not change it.
func (re *Regex) GroupNames() []string { return re.names }

// Slot returns the place of a group number in GroupNumbers, or -1.
func (re *Regex) Slot(number int) int {
	if uint(number) < uint(len(re.numbers)) && re.numbers[number] == number {
		return number
	}
	return slices.Index(re.numbers, number)
}

// NamedSlot returns the place of a group name in GroupNames, or -1.
func (re *Regex) NamedSlot(name string) int { return slices.Index(re.names, name) }
