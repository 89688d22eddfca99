package cli

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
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

func TestSparkFlagsReachSparkSubmit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	t.Chdir(t.TempDir())
	t.Setenv("SPARK_HOME", must(os.Getwd()))
	check(os.Mkdir("bin", 0o777))
	for name, text := range map[string]string{
		"bin/spark-submit": "#!/bin/sh\necho \"$*\"\nexit 1\n",
		"usql.toml":        "[spark.conf]\n'spark.a' = 'file'\n'spark.b' = 'file'\n'spark.password' = 'hidden'\n",
		"a.usql":           `@r = SELECT * FROM (VALUES (1)) AS v(a); OUTPUT @r TO "/a.csv" USING Outputters.Csv();`,
	} {
		check(os.WriteFile(name, []byte(text), 0o777))
	}
	code := execute(t.Context(), strings.Fields("run a.usql --spark yarn --spark-conf spark.b=flag --spark-log log --memory-limit 2GiB"), io.Discard, io.Discard)
	const want = "--master yarn --deploy-mode client --name usql a.usql --conf spark.a=file --conf spark.b=flag --conf spark.usql.taskMemory=2147483648 /"
	if log := string(must(os.ReadFile("log"))); code != exitEnvironment || !strings.HasPrefix(log, want) {
		t.Errorf("it exited with %d, and spark-submit got %s", code, log)
	}
}
