package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/usql/usql/internal/need"
)

// Python writes JSON and XML, a script copies them in every layout, and Python compares.
func TestPythonExchangesJSONAndXML(t *testing.T) {
	need.Programs(t, "python3")
	folder := must(filepath.Abs(repository + "/testdata/peers"))
	enter(t, map[string]string{"copy.usql": string(must(os.ReadFile(folder + "/json_xml.usql")))})
	python := func(step string) {
		if out, err := exec.CommandContext(t.Context(), "python3", folder+"/json_xml.py", step).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, out)
		}
	}
	python("write")
	usql(t, "run copy.usql --threads 4", exitSuccess)
	python("check")
}
