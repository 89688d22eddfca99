package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func write(t *testing.T, text string) (folder string) {
	folder = t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, Name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestFind(t *testing.T) {
	t.Setenv("WORD", `a"\n${B}`)
	folder := write(t, "\uFEFF"+strings.ReplaceAll(`data-root = "${UNSET_ROOT:-lake}"
		[mounts]
		"adl://old" = "s3://bucket/$x"
		'D:\data' = ".."
		[connections]
		far = "postgres://me@host/${WORD}$${db}"
		near = "sqlite:sales.db"`, "\n", "\r\n"))
	got, err := Find(filepath.Join(folder, "deep", "er"))
	want := &File{
		Path: filepath.Join(folder, Name), DataRoot: filepath.Join(folder, "lake"),
		Mounts:      map[string]string{"adl://old": "s3://bucket/$x", `D:\data`: filepath.Dir(folder)},
		Connections: map[string]string{"far": `postgres://me@host/a"\n${B}${db}`, "near": "sqlite:" + filepath.Join(folder, "sales.db")},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	t.Setenv("EMPTY", "")
	for text, phrase := range map[string]string{
		"\ndata_root = 'secret'":                  "usql.toml:2:1: there is no setting data_root\n  fix: choose from data-root, mounts",
		"[mount]\na = 'secret'":                   "no setting mount",
		"[connections]\na = 'secret${UNSET_ONE}'": "connections.a: the environment variable UNSET_ONE is not set",
		"[connections]\na = '${secret@host}'":     "starts no variable",
		"[connections]\na = secret":               "usql.toml:2:",
		"data-root = '${EMPTY}'":                  "${EMPTY} is empty",
		"[spark.clusters.a.conf]\nb = 'secret'":   "the cluster \"a\" needs a name and a master",
		"[spark.clusters.a]\nurl = 'secret'":      "choose from master, conf, binary",
		"data-root = 5":                           "put text in quotes",
		`data-root = "D:\secret"`:                 "single quotes",
	} {
		f, err := Find(write(t, text))
		if err == nil {
			_, err = f.Connection("a")
		}
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAPasswordIsEscaped(t *testing.T) {
	for password, want := range map[string]string{"p@s/s#w?o:r d": "p%40s%2Fs%23w%3Fo%3Ar%20d", "100%": "100%25", "p%40ss": "p%40ss"} {
		t.Setenv("WORD", password)
		if got, err := expand("mysql://me:${WORD}@host:${PORT_OF_THE_TEST:-1}/db"); err != nil || got != "mysql://me:"+want+"@host:1/db" {
			t.Errorf("%s gave %s, %v", password, got, err)
		}
	}
}

func TestAStrangersFileIsRefused(t *testing.T) {
	const stranger = 4321
	folder := write(t, "data-root = 's3://theirs'")
	if os.Chown(filepath.Join(folder, Name), stranger, -1) != nil {
		t.Skip("only root can give a file away")
	}
	if _, err := Find(folder); err == nil || !strings.Contains(err.Error(), "--config") {
		t.Errorf("got %v", err)
	}
	if err := os.Chown(folder, stranger, -1); err != nil {
		t.Fatal(err)
	}
	if _, err := Find(folder); err != nil {
		t.Errorf("in its owner's folder: %v", err)
	}
}
