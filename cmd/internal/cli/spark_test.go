package cli

import (
	"io"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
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
