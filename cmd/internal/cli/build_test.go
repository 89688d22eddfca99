package cli

import (
	"testing"

	"github.com/usql/usql/internal/need"
)

func needSDK(t *testing.T) {
	if testing.Short() {
		t.Skip("the .NET SDK is slow")
	}
	need.Programs(t, "dotnet")
}

func TestBuild(t *testing.T) {
	needSDK(t)
	enter(t, map[string]string{
		"Base/Twice.cs":     `public static class Twice { public static int Of(int n) { return 2 * n; } }`,
		"Base/obj/Stale.cs": `not C#`,
		"Lib/Lib.csproj": `<Project><PropertyGroup><AssemblyName>Shop.Lib</AssemblyName></PropertyGroup><ItemGroup>
			<Compile Include="ops\doubler.cs" /><Compile Include="Version.cs" /><ProjectReference Include="..\Base\Base.csproj" />
			</ItemGroup></Project>`,
		"Lib/Version.cs":  `[assembly: System.Reflection.AssemblyVersion("1.0.*")]`,
		"Lib/Unlisted.cs": `not C#`,
		"Lib/Ops/Doubler.cs": `using Microsoft.Analytics.Interfaces;
			public class Doubler : IProcessor {
				public override IRow Process(IRow i, IUpdatableRow o) { o.Set(0, Twice.Of(i.Get<int>(0))); return o.AsReadOnly(); } }`,
		"job.usql": `DECLARE ASSEMBLY @base FROM "/dll/Base.dll"; DECLARE ASSEMBLY @lib FROM "/Shop.Lib.dll";
			REFERENCE ASSEMBLY @base; REFERENCE ASSEMBLY @lib;
			@in = SELECT * FROM (VALUES (21)) AS t(n);
			@out = PROCESS @in PRODUCE n USING new Doubler();
			OUTPUT @out TO "/out.csv" USING Outputters.Csv();`,
	})
	usql(t, "build Lib/Lib.csproj", exitScript, "warning: the project refers to Base", "Doubler.cs:3:70: error", "CS0103")
	usql(t, "build Base -o dll/Base.dll", exitSuccess)
	usql(t, "build Lib/Lib.csproj dll/Base.dll", exitSuccess)
	usql(t, "run job.usql", exitSuccess)
	wantFile(t, "out.csv", "42\r\n")
	usql(t, "build Base Lib/Unlisted.cs", exitScript, "Unlisted.cs:1:")
}

func TestBuildRefusals(t *testing.T) {
	enter(t, map[string]string{
		"a.cs": "", "a.dll": "", "a.txt": "", "bad.csproj": "<",
		"embeds.csproj": `<Project><ItemGroup><EmbeddedResource Include="words.txt" /></ItemGroup></Project>`,
	})
	for args, want := range map[string]string{
		"a.dll": "no .cs file", "a.txt": "is not a folder", "none.cs": "none.cs", "a.cs -o a.cs": "does not end in .dll",
		"bad.csproj": "not a Visual Studio project", "embeds.csproj": "embeds words.txt",
	} {
		usql(t, "build "+args, exitUsage, want)
	}
}

func TestCodeBehindNamedByProject(t *testing.T) {
	needSDK(t)
	const script = `@r = SELECT Answer.Value AS n FROM (VALUES (1)) AS t(x); OUTPUT @r TO "/out.csv" USING Outputters.Csv();`
	enter(t, map[string]string{
		"p.usqlproj": `<Project><ItemGroup>
			<ScriptCode Include="jobs\a1.usql.cs"><DependentUpon>jobs\a.usql</DependentUpon></ScriptCode>
			<ScriptCode Include="jobs\b1.usql.cs"><DependentUpon>b.usql</DependentUpon></ScriptCode>
			</ItemGroup></Project>`,
		"jobs/a.usql": script, "jobs/a1.usql.cs": `public static class Answer { public const int Value = 7; }`,
		"jobs/b.usql": script, "jobs/b1.usql.cs": `public static class Answer { mistake }`,
		"jobs/c.usql": script,
	})
	usql(t, "run jobs/a.usql", exitSuccess)
	wantFile(t, "out.csv", "7\r\n")
	usql(t, "run jobs/b.usql", exitScript, "b1.usql.cs:1:")
	usql(t, "run jobs/c.usql", exitScript, "Answer")
}
