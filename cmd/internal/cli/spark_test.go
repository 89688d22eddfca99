package cli

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/cluster/clustertest"
)

func TestExecutorsGetKeysButNotThisMachinesIdentity(t *testing.T) {
	names := []string{"AWS_SECRET_ACCESS_KEY", "AWS_PROFILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"}
	for _, name := range names {
		t.Setenv(name, "x")
	}
	if keys := portableKeys(names); !maps.Equal(keys, map[string]string{names[0]: "x"}) {
		t.Errorf("executors get %v", keys)
	}
}

func TestAClusterRefusesDatabases(t *testing.T) {
	for want, text := range map[string]string{
		"cannot read a database":     `@r = EXTRACT a int FROM "T" USING Extractors.Sql(connection: "db"); OUTPUT @r TO "/a.csv" USING Outputters.Csv();`,
		"cannot write to a database": `@r = SELECT * FROM (VALUES (1)) AS v(a); OUTPUT @r TO "T" USING Outputters.Sql(connection: "db", mode: "append");`,
	} {
		folder, j := t.TempDir(), newJob()
		script := filepath.Join(folder, "a.usql")
		check(os.WriteFile(script, []byte(text), 0o666))
		j.configFile, j.options.Cluster = filepath.Join(folder, "usql.toml"), &clustertest.Cluster{}
		check(os.WriteFile(j.configFile, []byte("data-root = \".\"\n[connections]\ndb = \"sqlite:a.db\"\n"), 0o666))
		_, err := j.run(t.Context(), script)
		if _, placed := errors.AsType[*diag.Diagnostic](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}
