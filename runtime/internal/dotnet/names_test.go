package dotnet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const namesakes = `
	public static class Convert { public static string ToString(int n) { return "mine"; } }
	namespace Own { public static class Math { public static int Abs(int n) { return 7; } } }`

func TestUsersTypesHideOurs(t *testing.T) {
	needDotNet(t)
	_, err := exec.LookPath("mcs")
	needProgram(t, "Mono's mcs", err == nil)
	lake := newLake(t, "")
	source := filepath.Join(lake.Root, "Own.cs")
	lake.Check(os.WriteFile(source, []byte(namesakes), 0o600))
	if output, err := exec.CommandContext(t.Context(), "mcs", "-t:library", source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	lake.Run(`CREATE ASSEMBLY Own FROM "/Own.dll";`)
	for reference, code := range map[string]string{"": namesakes, "REFERENCE ASSEMBLY Own;": ""} {
		lake.CodeBehind = code
		lake.Run(reference + selecting(`Convert.ToString(1) + System.Convert.ToString(2) + Math.Abs(-3) + Own.Math.Abs(-3)`))
		if got := lake.Read("r.csv"); got != "mine237" {
			t.Errorf("after %q, got %q", reference, got)
		}
		if _, err := lake.TryIn(lake.Open(), reference+"USING Own;"+selecting("Math.Abs(-3)")); !strings.Contains(fmt.Sprint(err), "'Math' is an ambiguous reference") {
			t.Errorf("after %q, with USING, got %v", reference, err)
		}
	}
}

func TestNamesakesOutOfSightNeedNoDotNet(t *testing.T) {
	lake := newLake(t, namesakes)
	lake.Options.RefuseUserCode = true
	if lake.Run(selecting("System.Convert.ToString(Math.Abs(-3))")); lake.Read("r.csv") != "3" {
		t.Errorf("got %q", lake.Read("r.csv"))
	}
	if _, err := lake.TryIn(lake.Open(), selecting("Convert.ToString(1)")); !strings.Contains(fmt.Sprint(err), "is user code") {
		t.Errorf("for the user's own class, got %v", err)
	}
}
