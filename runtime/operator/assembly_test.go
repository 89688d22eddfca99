package operator_test

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
	"github.com/usql/usql/runtime/internal/scripttest"
)

// headers returns the least that passes for a .NET assembly, and then a mark.
func headers(mark string) []byte {
	image := make([]byte, 0x40+24+96+15*8)
	copy(image, "MZ")
	image[0x3c] = 0x40
	copy(image[0x40:], "PE")
	binary.LittleEndian.PutUint16(image[0x40+24:], 0x10b)
	image[0x40+24+96+14*8] = 8
	return append(image, mark...)
}

func TestAssemblyStatements(t *testing.T) {
	text := must(os.ReadFile("testdata/assemblies.txt"))
	cases := filepath.Join(t.TempDir(), "assemblies.txt")
	if err := os.WriteFile(cases, []byte(strings.ReplaceAll(string(text), "0xDLL", "0x"+hex.EncodeToString(headers("")))), 0o600); err != nil {
		t.Fatal(err)
	}
	scripttest.Run(t, cases, options(1, engine.Stress{}))
}

func storedFiles(lake catalogtest.Lake) []string {
	return slices.DeleteFunc(lake.State(), func(name string) bool { return !strings.HasSuffix(name, ".bin") })
}

func TestTheCatalogKeepsACopyUntilItIsDropped(t *testing.T) {
	lake := catalogtest.New(t, options(1, engine.Stress{}), "CREATE DATABASE D;")
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "a.dll"), headers("a"), 0o600))
	lake.Check(os.WriteFile(filepath.Join(lake.Root, "note.txt"), []byte("kept"), 0o600))
	lake.Run(`CREATE ASSEMBLY D.A FROM "a.dll" WITH ADDITIONAL_FILES = ("note.txt"); CREATE ASSEMBLY B FROM "a.dll";`)
	lake.Check(os.Remove(filepath.Join(lake.Root, "note.txt")))
	const read = `REFERENCE ASSEMBLY D.A;
		@r = PROCESS (VALUES (1)) AS v(n) PRODUCE t string USING new Test.Probe("resource note.txt");
		OUTPUT @r TO "r.csv" USING Outputters.Csv(quoting: false);`
	if lake.Run(read); lake.Read("r.csv") != "kept" || len(storedFiles(lake)) != 3 {
		t.Errorf("read %q, and the catalog has %q", lake.Read("r.csv"), storedFiles(lake))
	}

	damaged := lake.Copy(t)
	for _, name := range storedFiles(damaged) {
		damaged.Check(os.WriteFile(filepath.Join(damaged.Root, name), []byte("lost"), 0o600))
	}
	if _, err := damaged.TryIn(damaged.Open(), read); err == nil || !strings.Contains(err.Error(), "does not match its checksum") {
		t.Errorf("a damaged file gives %v", err)
	}

	lake.Run("DROP DATABASE D; CREATE DATABASE D;")
	if lake.Want("SELECT name FROM D.usql.assemblies", ""); len(storedFiles(lake)) != 1 {
		t.Errorf("after DROP DATABASE, the catalog has %q", storedFiles(lake))
	}
	lake.Run("DROP ASSEMBLY B;")
	lake.WantTidy()
}
