package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
)

// resealed changes the body of a version or a page, and gives it the right checksum.
func resealed(old, replacement string) func([]byte) []byte {
	return func(text []byte) []byte {
		_, body, _ := bytes.Cut(text, []byte("\n"))
		body = bytes.ReplaceAll(body, []byte(old), []byte(replacement))
		return fmt.Appendf(nil, "{\"format\":1,\"crc32\":%d}\n%s", crc32.ChecksumIEEE(body), body)
	}
}

func TestDamageIsRefused(t *testing.T) {
	start := catalogtest.New(t, options, catalogtest.Filler("F")+twoTables)
	cut, removed := func(text []byte) []byte { return text[:len(text)-5] }, func([]byte) []byte { return nil }
	for _, c := range []struct {
		folder string
		damage func([]byte) []byte
		phrase string
	}{
		{"versions", func([]byte) []byte { return []byte(`{"format":2,"crc32":"new"}`) }, "has format 2"},
		{"versions", func([]byte) []byte { return []byte{} }, "does not start with the catalog's header"},
		{"versions", cut, "does not match its checksum"},
		{"versions", resealed(`"version":1`, `"version":2`), "is not that version"},
		{"versions", resealed(`"root"`, `"dropped":["data/../../../in.csv"],"root"`), "is not that version"},
		{"versions", resealed(`"level":1`, `"level":2`), "is not a page of its tree"},
		{"pages", removed, "is missing"},
		{"pages", func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(`"int"`), []byte(`"uint"`)) }, "checksum"},
		{"pages", resealed(`"int"`, `"huge"`), `is not valid: "huge" is not a type`},
		{"pages", resealed(`"path":"data/`, `"path":"../../`), "is not the path of a table's file"},
		{"pages", resealed(`"files":1`, `"files":2`), "lists 1 files in place of 2"},
		{"data", removed, "parquet is missing"},
		{"data", cut, "bytes in place of"},
		{"data", func(text []byte) []byte { return make([]byte, len(text)) }, "parquet does not match its checksum"},
	} {
		l := start.Copy(t)
		for _, name := range l.State() {
			if strings.HasPrefix(name, catalogtest.Folder+c.folder) {
				rewrite(l, name, c.damage)
			}
		}
		before := l.State()
		_, err := l.TryIn(l.Open(), "INSERT INTO U SELECT n FROM T;")
		if _, blamed := errors.AsType[*diag.Diagnostic](err); blamed || !strings.Contains(fmt.Sprint(err), c.phrase) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
		if !slices.Equal(l.State(), before) {
			t.Errorf("%q: the files changed", c.phrase)
		}
	}
}

func rewrite(l catalogtest.Lake, name string, change func([]byte) []byte) {
	name = filepath.Join(l.Root, name)
	text, err := os.ReadFile(name)
	l.Check(err)
	if text = change(text); text == nil {
		l.Check(os.Remove(name))
	} else {
		l.Check(os.WriteFile(name, text, 0o666))
	}
}

func TestChangedByteOfALargeFileIsRefused(t *testing.T) {
	start := catalogtest.New(t, options, `CREATE TABLE T (n string);
		INSERT INTO T SELECT Guid.NewGuid().ToString() AS n FROM (VALUES (40000)) AS v(count)
		CROSS APPLY EXPLODE(new SQL.ARRAY<int>(Enumerable.Range(0, count))) AS e(i);`)
	start.Want("SELECT COUNT(DISTINCT n) AS n FROM T", "40000")
	for _, fromEnd := range []int{20, 500_000} {
		l := start.Copy(t)
		rewrite(l, l.State()[0], func(text []byte) []byte {
			text[len(text)-fromEnd] ^= 4
			return text
		})
		if _, err := l.TryIn(l.Open(), copyT); !strings.Contains(fmt.Sprint(err), "checksum") {
			t.Errorf("%d bytes from the end: got %v", fromEnd, err)
		}
	}
}

// The catalog in testdata is never written again: every later usql must read it.
func TestFormat1StaysReadable(t *testing.T) {
	const kept = "testdata/format-1/"
	l := catalogtest.Lake{TB: t, Root: t.TempDir(), Options: options}
	l.Check(os.CopyFS(filepath.Join(l.Root, catalogtest.Folder), os.DirFS(kept+"catalog")))
	script, err := os.ReadFile(kept + "read.usql")
	l.Check(err)
	l.Run(string(script))
	for name, want := range map[string][]string{
		"procedure.csv": {"10", "20"},
		"scalars.csv": {
			"1,True,-128,255,-32768,65535,4294967295,-9223372036854775808,18446744073709551615,0.1,-1.5E+300," +
				"79228162514264337593543950335,233,3155378975999999999,Unspecified,0f8fad5b-d9cb-469f-a165-70867728950e,97+55296,00FF",
			"2,False,1,2,3,4,5,6,7,NaN,Infinity,1.500,55296,1234567,Utc,00000000-0000-0000-0000-000000000000,,01",
			"3,False,0,0,0,0,0,0,0,0,0,-0.0000000000000000000000000001,122,638413398000000000,Local,00000000-0000-0000-0000-000000000000,null,",
		},
		"optional.csv": {"2,False,1,2,3,4,5,6,7,NaN,Infinity,1.500,55296,1234567,00000000-0000-0000-0000-000000000000,01", "4,,,,,,,,,,,,,,,"},
		"nested.csv":   {"1,1.0++2.50,a+b+0001-01-01T00:00:00.0000001Z+True", "2,null,null"},
		"sales.csv": {
			"jam,2024-01-20T00:00:00.0000000Z,null,0", "oil,2024-01-20T00:00:00.0000000Z,New York,7", "tea,2024-01-20T00:00:00.0000000Z,New York,0",
		},
	} {
		got, err := os.ReadFile(filepath.Join(l.Root, name))
		if l.Check(err); string(got) != strings.Join(want, "\r\n")+"\r\n" {
			t.Errorf("%s has\n%s", name, got)
		}
	}
	l.Run("INSERT INTO Shop.dbo.Nested (Id) VALUES (3); DROP SCHEMA Shop.[é/1];")
	l.Want("SELECT Id FROM Shop.dbo.Nested", "1 2 3")
	l.WantTidy()
}
