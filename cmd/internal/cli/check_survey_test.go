package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/survey"
)

func surveyedFiles() map[string]string {
	const out = ` OUTPUT @r TO "/out/rows.csv" USING Outputters.Csv();`
	read := func(path string) string { return `@r = EXTRACT a int FROM @"` + path + `" USING Extractors.Csv();` }
	return map[string]string{
		"in.csv":              "1\n",
		"p/1 report.usql":     `@r = SELECT a FROM Shop.dbo.Large();` + out,
		"p/2 tables.usql":     `USE DATABASE Shop;` + read("/in.csv") + `CREATE TABLE T AS SELECT * FROM @r; CREATE FUNCTION Large() RETURNS @r AS BEGIN @r = SELECT * FROM T; END;`,
		"p/3 setup.usql":      `DECLARE EXTERNAL @n int = 1; CREATE DATABASE Shop;` + read("/in.csv") + `OUTPUT @r TO "/stage/a.csv" USING Outputters.Csv();`,
		"p/Sub/staged.usql":   read("/stage/{*}.csv") + out,
		"p/code.usql":         `REFERENCE ASSEMBLY Mine; DEPLOY RESOURCE "/model.bin"; @r = SELECT nope FROM (VALUES (1)) AS v(a);` + out,
		"p/files.usql":        read("/gone.csv") + read("wasb://c@acct.example/a.csv") + read(`D:\data\a.csv`) + read("/logs/{*}.csv") + out,
		"p/wrong.usql":        `USE DATABASE Shop;` + read("/gone.csv") + `@r = SELECT b FROM T;` + out,
		"p/orphan.usql":       `@r = SELECT * FROM Elsewhere;` + out,
		"p/bin/Debug/x.usql":  "generated",
		"p/.hidden/copy.usql": "hidden",
		"p/p.usqlproj": "\ufeff" + `<?xml version="1.0" encoding="utf-8"?><Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
			<ItemGroup><Script Include="3%20setup.usql" /><Script Include="sub\STAGED.usql" /></ItemGroup>
			<ItemGroup><Script Include="**\? *.usql" /></ItemGroup></Project>`,
		"q/q.usqlproj": `<Project><ItemGroup><Script Include="deleted.usql" /></ItemGroup></Project>`,
		"q/r.usqlproj": "not XML",
	}
}

func TestCheckAFolder(t *testing.T) {
	enter(t, surveyedFiles())
	const want = `after    p/1 report.usql
           needs catalog object Shop, from p/3 setup.usql
           needs catalog object Shop.dbo.Large, from p/2 tables.usql
           needs catalog object Shop.dbo.T, from p/2 tables.usql
after    p/2 tables.usql
           needs catalog object Shop, from p/3 setup.usql
ok       p/3 setup.usql
after    p/Sub/staged.usql
           needs input file /stage/{*}.csv, from p/3 setup.usql
missing  p/code.usql
           lacks assembly master.Mine
           lacks input file /model.bin
           (checked only as far as that allows)
missing  p/files.usql
           lacks input file /gone.csv
           lacks mount wasb://c@acct.example
           lacks mount D:
           lacks input file /logs/{*}.csv
missing  p/orphan.usql
           lacks catalog object master.dbo.Elsewhere
           (checked only as far as that allows)
error    p/wrong.usql
`
	got := filepath.ToSlash(usql(t, "check p --param n=2", exitScript, "T has no column b", "8 scripts\n     1  ok", "     3  missing",
		"3 input files, in 3 scripts", "     2  /gone.csv", "1 assembly, in 1 script"))
	if !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant it to start with\n%s", got, want)
	}
	if _, err := os.Stat(".usql"); err == nil {
		t.Error("checking has written to the data root")
	}
	usql(t, "check p --syntax-only", exitSuccess, "     8  ok")
}

func TestCheckAProject(t *testing.T) {
	enter(t, surveyedFiles())
	var report survey.Report
	check(json.Unmarshal([]byte(usql(t, "check p/p.usqlproj --format json", exitSuccess)), &report))
	if len(report.Scripts) != 4 || report.Scripts[1].Path != filepath.FromSlash("p/Sub/staged.usql") || report.Scripts[1].Status != survey.After {
		t.Errorf("got %+v", report)
	}
	usql(t, "check q/q.usqlproj", exitScript, "deleted.usql does not exist")
	usql(t, "check q/r.usqlproj", exitScript, "this is not a Visual Studio project")
	usql(t, "check q/none.usqlproj", exitUsage, "does not exist")
	usql(t, "check q", exitUsage, "there are no .usql scripts in q")
}

func TestCheckRunsNoUserCode(t *testing.T) {
	const rest = `@r = SELECT * FROM (VALUES (1)) AS t(a); OUTPUT @r TO "/r.csv" USING Outputters.Csv();`
	const declare = `DECLARE @n = A.Loud(); `
	const code = `public static class A { public static int Loud() { throw new System.Exception("it ran"); } }`
	needSDK(t)
	enter(t, map[string]string{
		"p/right.usql": declare + rest, "p/right.usql.cs": code,
		"wrong.usql": declare + strings.Replace(rest, "*", "b", 1), "wrong.usql.cs": code,
		"unused.usql": rest, "unused.usql.cs": `public class A { int n = "1"; }`,
	})
	usql(t, "check p/right.usql", exitSuccess, "check runs no code")
	usql(t, "check p", exitSuccess, "without running its C#")
	usql(t, "check wrong.usql", exitScript, "has no column b")
	usql(t, "check unused.usql", exitSuccess, "unused.usql.cs:1:26: warning:")
	usql(t, "run p/right.usql", exitScript, "it ran")
	t.Setenv("PATH", "")
	t.Setenv("DOTNET_ROOT", "")
	usql(t, "check unused.usql", exitSuccess)
	usql(t, "run p/right.usql", exitEnvironment, "A.Loud()", "install the .NET SDK")
}

func TestAModelIsAFileThatAnotherScriptCanMake(t *testing.T) {
	const rows = `@r = SELECT * FROM (VALUES (1, 2.0)) AS t(a, b);`
	enter(t, map[string]string{
		"train.usql":   rows + `OUTPUT @r TO "/m.model" USING ML.Train(label: "b");`,
		"predict.usql": rows + `@p = PROCESS @r PRODUCE a, prediction double USING ML.Predict("/m.model"); OUTPUT @p TO "/p.csv" USING Outputters.Csv();`,
	})
	usql(t, "check .", exitSuccess, "after    predict.usql", "needs input file /m.model, from train.usql")
	usql(t, "run predict.usql", exitScript, "predict.usql:1:", "m.model")
}
