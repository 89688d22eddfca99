package dotnet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/child"
)

// Compiler implements bind.Host for one script, for one thread. It looks for
// .NET only when it is first asked to compile, and starts it only for what is not cached.
type Compiler struct {
	ctx        context.Context
	script     *plan.Script
	codeBehind *diag.Source // nil if it has no types

	host       *host
	process    *child.Process
	assemblies []string // the cached copy of each of the script's
	library    string   // the code-behind, compiled against those

	declared map[className]bool // the types of the code-behind, and of the assemblies that are listed
	listed   int
}

// NewCompiler returns the compiler for a script whose plan is being filled in. CodeBehind may be nil.
func NewCompiler(ctx context.Context, script *plan.Script, codeBehind *diag.Source) *Compiler {
	if codeBehind != nil && !declaresTypes(codeBehind.Text) {
		codeBehind = nil
	}
	return &Compiler{ctx: ctx, script: script, codeBehind: codeBehind}
}

var commentOrType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*(?s:.*?)(?:\*/|$)|\b(class|struct|enum|interface|record|delegate)\b`)
})

// declaresTypes is false for the file that Visual Studio adds to every script.
func declaresTypes(source string) bool {
	for _, match := range commentOrType().FindAllString(source, -1) {
		if match[0] != '/' {
			return true
		}
	}
	return false
}

// HasCode implements bind.Host.
func (c *Compiler) HasCode() bool { return c.codeBehind != nil || len(c.script.Assemblies) > 0 }

// Close ends the compiler's process, if it has one, and then makes room for what that has added to the cache.
func (c *Compiler) Close() {
	if c.process != nil {
		c.process.Kill()
		c.process.Close()
		c.host.cache.evict()
	}
}

// request asks the host for an assembly. Expression is the offset of the
// parenthesis around the expression to describe, or 0.
type request struct {
	Assembly, File, Source string
	References             []string
	Expression             int
	Others                 []sourceFile // the rest of a library; nil for anything else
}

type answer struct {
	Problem *struct {
		bind.CodeProblem
		Reference string // one that is no assembly
		File      string
	}
	Type                 typeName
	Spelling, Base, Code string
	Stateful             bool
	Image                []byte `json:",omitempty"`
}

// Compile implements bind.Host.
func (c *Compiler) Compile(code bind.Code) (*bind.Compiled, error) {
	references, err := c.references()
	if err != nil {
		return nil, err
	}
	before, after := unitSource(code)
	path, answer, err := c.ask(request{Source: before + code.Text + after, References: references, Expression: len(before) - 1})
	switch {
	case err != nil:
		return nil, err
	case answer.Problem != nil:
		answer.Problem.Start -= len(before)
		answer.Problem.End -= len(before)
		return &bind.Compiled{Problem: &answer.Problem.CodeProblem}, nil
	}
	return &bind.Compiled{
		Unit: strings.Join(append([]string{path}, references...), "\n"),
		Type: answer.Type.native(), Spelling: answer.Spelling, Base: answer.Base, Text: answer.Code, Stateful: answer.Stateful,
	}, nil
}

// unitSource is the C# around an expression that evaluates it for each row of a batch.
func unitSource(code bind.Code) (before, after string) {
	var usings, columns, values strings.Builder
	for _, using := range code.Usings {
		fmt.Fprintf(&usings, "using %s;\n", using)
	}
	for i, t := range code.Params {
		fmt.Fprintf(&columns, "var __column%d = __call.Argument<%s>();\n", i, sourceName(t))
		fmt.Fprintf(&values, "var %s = __column%d[__row];\n", plan.HostedParam(i), i)
	}
	return fmt.Sprintf("%spublic static class __Unit { public static void Run(global::Usql.Call __call) {\n%s__call.Each(__row => {\n%sreturn (",
		&usings, &columns, &values), "\n); }); } }"
}

// references returns the paths of the script's code so far, which are in the cache.
func (c *Compiler) references() (paths []string, err error) {
	if c.host == nil {
		if c.host, err = openHost(c.ctx); err != nil {
			c.host = nil
			return nil, err
		}
	}
	for _, assembly := range c.script.Assemblies[len(c.assemblies):] {
		name := digest(assembly.Image) + ".dll"
		if err := c.host.cache.file(name, assembly.Image); err != nil {
			return nil, err
		}
		c.assemblies, c.library = append(c.assemblies, c.host.cache.path(name)), ""
	}
	if c.codeBehind == nil {
		return c.assemblies, nil
	}
	if c.library == "" {
		if c.library, err = c.compileCodeBehind(); err != nil {
			return nil, err
		}
	}
	return append([]string{c.library}, c.assemblies...), nil
}

func (c *Compiler) compileCodeBehind() (string, error) {
	text, source := marked(c.codeBehind)
	path, answer, err := c.ask(request{File: filepath.Base(source.Name), Source: text, References: c.assemblies})
	if err != nil {
		return "", err
	}
	if p := answer.Problem; p != nil {
		return "", p.At(diag.Span{Source: source, Start: min(p.Start, len(source.Text)), End: min(p.End, len(source.Text))})
	}
	return path, nil
}

// marked returns a file's text for the host, with a noncharacter for bytes that are
// not UTF-8, and the source in which the host's offsets count.
func marked(source *diag.Source) (string, *diag.Source) {
	return strings.ToValidUTF8(source.Text, "\uFDD0"), &diag.Source{Name: source.Name, Text: strings.ToValidUTF8(source.Text, "\uFFFD")}
}

// UnusedMistake returns the first mistake of a code-behind that no expression has needed, if .NET is there to find it.
func (c *Compiler) UnusedMistake() *diag.Diagnostic {
	if c.codeBehind == nil || c.library != "" {
		return nil
	}
	_, err := c.references()
	mistake, _ := errors.AsType[*diag.Diagnostic](err)
	return mistake
}

// ask returns the answer to a request, and the path of its assembly if it has no problem.
func (c *Compiler) ask(r request) (path string, a answer, err error) {
	key := digest([]byte(r.File), []byte(r.Source), []byte(strings.Join(r.References, "\n")))
	cached, err := os.ReadFile(c.host.cache.path(key + ".json"))
	if err != nil || !c.host.cache.has(key+".json") || json.Unmarshal(cached, &a) != nil || a.Problem == nil && !c.host.cache.has(key+".dll") {
		r.Assembly = "usql" + key
		if a, err = c.exchange(r); err == nil {
			err = c.keep(key, a)
		}
	}
	for i, reference := range c.assemblies {
		if a.Problem != nil && a.Problem.Reference == reference {
			assembly := c.script.Assemblies[i]
			err = diag.Errorf(assembly.At, "%s is not a .NET assembly: %s", assembly.Name, a.Problem.Message).
				WithFix("register a DLL that a C# compiler has built; a native library goes in ADDITIONAL_FILES")
		}
	}
	return c.host.cache.path(key + ".dll"), a, err
}

func (c *Compiler) keep(key string, a answer) error {
	if a.Image != nil {
		if err := c.host.cache.file(key+".dll", a.Image); err != nil {
			return err
		}
	}
	a.Image = nil
	text, _ := json.Marshal(a) // it is plain data
	return c.host.cache.file(key+".json", text)
}

func (c *Compiler) exchange(r request) (a answer, err error) {
	if c.process == nil {
		if c.process, err = child.Start(c.ctx, c.host.command("compile")); err != nil {
			return a, err
		}
	}
	text, _ := json.Marshal(r) // it is plain data
	if err := c.process.Send(frameWork, text); err != nil {
		return a, err
	}
	if _, text, err = c.process.Receive(); err != nil {
		return a, err
	}
	err = json.Unmarshal(text, &a)
	return a, err
}
