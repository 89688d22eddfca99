package dotnet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	textextractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/lang/diag"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
	"github.com/usql/usql/runtime/internal/dotnet"
	"github.com/usql/usql/runtime/internal/scripttest"
)

func needProgram(t testing.TB, program string, found bool) {
	t.Helper()
	switch {
	case testing.Short():
		t.Skip("it starts " + program)
	case !found:
		need.Missing(t, program+" is not installed")
	}
}

func needDotNet(t testing.TB) {
	t.Helper()
	needProgram(t, "the .NET SDK", dotnet.Installed())
}

func newLake(t testing.TB, code string) catalogtest.Lake {
	options := engine.Options{Extractors: textextractors.Factories(), Outputters: textoutputters.Factories(), UserOutput: io.Discard}
	return catalogtest.Lake{TB: t, Root: t.TempDir(), Options: options, CodeBehind: code}
}

func read(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// selecting is a script that writes an expression of the string s.
func selecting(expression string) string {
	return `@r = SELECT ` + expression + ` AS x FROM (VALUES ("a")) AS t(s); OUTPUT @r TO "/r.csv" USING Outputters.Csv(quoting: false);`
}

func TestScripts(t *testing.T) {
	needDotNet(t)
	for name, stress := range map[string]engine.Stress{"default": {CheckPlans: true}, "stressed": {BatchRows: 2, ForceSpill: true, NoOptimizer: true}} {
		t.Run(name, func(t *testing.T) {
			options := newLake(t, "").Options
			options.Stress = stress
			scripttest.RunWithCode(t, "testdata/expressions.txt", read(t, "testdata/code.cs"), options)
			scripttest.RunWithCode(t, "testdata/operators.txt", read(t, "testdata/code.cs"), options)
		})
	}
}

const (
	someCode = `public static class A { public static string B(string s) { return s + "!"; } }`
	stub     = "\ufeffusing System;\r\n\r\nnamespace Project\r\n{\r\n  // public class A { }\r\n /* a class */\r\n}\r\n"
)

func TestWithoutDotNetOrLeaveToUseIt(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("DOTNET_ROOT", "")
	for _, c := range []struct{ code, expression, missing, refused string }{
		{stub, "s.ToUpper()", "", ""},
		{someCode, "s.ToUpper()", "", ""},
		{stub, "A.B(s)", "no source, column or type A", "no source, column or type A"},
		{stub, "s.Lenght", "did you mean Length?", "did you mean Length?"},
		{someCode, "s.Lenght", "did you mean Length?", "did you mean Length?"},
		{"", "System.Strng.Empty", "there is no type System.Strng", "there is no type System.Strng"},
		{someCode, "A.B(s)", "install the .NET SDK", "is user code, which is turned off"},
		{"", "System.IO.File.Exists(s)", "install the .NET SDK", "is user code, which is turned off"},
		{"", "new Stack<int>().Count + System.Xml.XmlConvert.ToInt32(s)", "install the .NET SDK", "is user code, which is turned off"},
		{someCode, "AGG<A>(s)", "install the .NET SDK", "is user code, which is turned off"},
	} {
		for refuse, want := range map[bool]string{false: c.missing, true: c.refused} {
			lake := newLake(t, c.code)
			lake.Options.RefuseUserCode = refuse
			if _, err := lake.TryIn(lake.Open(), selecting(c.expression)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s, refusing %v: got %v, want %q", c.expression, refuse, err, want)
			}
		}
	}
}

func TestRefusingCodeThatTheCatalogHolds(t *testing.T) {
	const call, out = `System.IO.File.Exists("x")`, ` OUTPUT @r TO "/r.csv" USING Outputters.Csv();`
	const query = `SELECT ` + call + ` AS x FROM (VALUES (1)) AS t(one)`
	needDotNet(t)
	lake := newLake(t, "")
	lake.Run(`CREATE FUNCTION F() RETURNS @r AS BEGIN @r = ` + query + `; END;
		CREATE PROCEDURE P() AS BEGIN @r = ` + query + `;` + out + ` END;
		CREATE PACKAGE K AS BEGIN EXPORT @v = ` + call + `; END;`)
	lake.Options.RefuseUserCode = true
	for _, script := range []string{
		`@r = F();` + out, `P();`, `IMPORT PACKAGE K AS k;` + selecting("k.@v"), `CREATE VIEW V AS ` + query + `; @r = SELECT * FROM V;` + out,
		`DECLARE @v = ` + call + `;` + selecting("s"), `IF ` + call + ` THEN DECLARE @v = 1; END;` + selecting("s"),
		`DECLARE @f Func<int, bool> = n => { return ` + call + `; };` + selecting("@f(1)"),
	} {
		if _, err := lake.TryIn(lake.Open(), script); !strings.Contains(fmt.Sprint(err), "is user code, which is turned off") {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestCodeThatIsNotUTF8(t *testing.T) {
	needDotNet(t)
	lake := newLake(t, "// caf\xe9\n#region caf\xe9\n"+someCode+"\n#endregion")
	if lake.Run(selecting("A.B(s)")); lake.Read("r.csv") != "a!" {
		t.Errorf("with such bytes in comments, got %q", lake.Read("r.csv"))
	}
	lake.CodeBehind = "// caf\xe9\n" + strings.Replace(someCode, "!", "\xe9", 1)
	if _, err := lake.TryIn(lake.Open(), selecting("A.B(s)")); !strings.Contains(fmt.Sprint(err), ".cs:2:72: error: this is not valid UTF-8") {
		t.Errorf("with one in a string, got %v", err)
	}
}

func TestJobsShareAnEmptyCache(t *testing.T) {
	needDotNet(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var jobs sync.WaitGroup
	for range 2 {
		lake := newLake(t, someCode)
		root := lake.Open()
		jobs.Go(func() {
			if _, err := lake.TryIn(root, selecting("A.B(s)")); err != nil || lake.Read("r.csv") != "a!" {
				t.Error("the job failed:", err)
			}
		})
	}
	jobs.Wait()
}

// signal closes a channel when it is first written to.
type signal struct {
	once sync.Once
	seen chan struct{}
}

func (s *signal) Write(data []byte) (int, error) {
	s.once.Do(func() { close(s.seen) })
	return len(data), nil
}

func TestCancellingEndsAnEndlessLoop(t *testing.T) {
	needDotNet(t)
	lake := newLake(t, `public static class A { public static int Spin() { System.Console.WriteLine("spinning"); for (;;) { } } }`)
	spinning := &signal{seen: make(chan struct{})}
	lake.Options.UserOutput = spinning
	job, err := lake.Compile(lake.Open(), selecting("A.Spin()"))
	lake.Check(err)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-spinning.seen; cancel() }()
	if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) { // Run returns only when its hosts are gone
		t.Errorf("got %v", err)
	}
}

func TestDiagnosticStream(t *testing.T) {
	needDotNet(t)
	const code = `public static class A { public static string Log(string s) { Microsoft.Analytics.Diagnostics.DiagnosticStream.WriteLine("saw " + s); return s; } }`
	for setting, want := range map[string]string{"": "", "SET @@Diagnostics = true;": "saw a"} {
		var printed strings.Builder
		lake := newLake(t, code)
		lake.Options.UserOutput = &printed
		if lake.Run(setting + selecting("A.Log(s)")); strings.TrimSpace(printed.String()) != want {
			t.Errorf("after %q, printed %q", setting, printed.String())
		}
	}
}

func TestAssemblyBuiltForTheFramework(t *testing.T) {
	needDotNet(t)
	_, err := exec.LookPath("mcs")
	needProgram(t, "Mono's mcs", err == nil)
	lake := newLake(t, `public static class A { public static int Count(string s) { return Old.Text.Words(s).Count; } }`)
	sources, err := filepath.Abs("testdata/framework")
	lake.Check(err)
	for _, line := range []string{
		"sn -k key.snk",
		"mcs -sdk:4.5 -t:library -keyfile:key.snk -out:Microsoft.Analytics.Types.dll types.cs",
		"mcs -sdk:4.5 -t:library -keyfile:key.snk -out:Microsoft.Analytics.Interfaces.dll interfaces.cs",
		"mcs -sdk:4.5 -t:library -r:Microsoft.Analytics.Types.dll,Microsoft.Analytics.Interfaces.dll -out:Old.dll old.cs",
	} {
		words := strings.Fields(line)
		if last := &words[len(words)-1]; strings.HasSuffix(*last, ".cs") {
			*last = filepath.Join(sources, *last)
		}
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir = lake.Root
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "hi.txt"), []byte("hi-"), 0o600))
	lake.Run(`CREATE ASSEMBLY Old FROM "/Old.dll" WITH ADDITIONAL_FILES = ("/hi.txt" AS "greeting.txt");`)
	lake.Run(`REFERENCE ASSEMBLY Old;
		@words = SELECT word + A.Count(s) AS word FROM (VALUES ("a b")) AS t(s) CROSS APPLY EXPLODE(Old.Text.Words(s)) AS e(word);
		@r = PROCESS @words PRODUCE word USING new Old.Greeter();
		OUTPUT @r TO "/r.csv" USING Outputters.Csv(quoting: false);`)
	if got := lake.Read("r.csv"); got != "hi-a2 hi-b2" {
		t.Errorf("got %q", got)
	}
	_, err = lake.TryIn(lake.Open(), `CREATE ASSEMBLY Bad FROM 0x4D5A0000; REFERENCE ASSEMBLY Bad;`+selecting("Bad.F(s)"))
	if _, blamesScript := errors.AsType[*diag.Diagnostic](err); !blamesScript || !strings.Contains(err.Error(), "not a .NET assembly") {
		t.Errorf("for a file that is no assembly, got %v", err)
	}
}

func TestSourceActsAsOnTheFramework(t *testing.T) {
	needDotNet(t)
	scripttest.RunWithCode(t, "testdata/framework.txt", read(t, "testdata/framework.cs"), newLake(t, "").Options)
}
