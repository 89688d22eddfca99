package spark

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestSecretsStayOffTheCommandLine(t *testing.T) {
	secrets := map[string]string{
		"spark.hadoop.fs.s3a.secret.key": "a", "spark.executorEnv.ANYTHING": "b", "spark.ssl.keyPassword": "c",
		"spark.source": "postgres://me:d@host/db", "spark.link": "https://host/c?sv=1&sig=e",
	}
	conf := maps.Clone(secrets)
	conf["spark.executor.cores"], conf["spark.kerberos.keytab"] = "4", "/etc/me.keytab"
	shown, hidden := splitConf(conf)
	if want := []string{"--conf", "spark.executor.cores=4", "--conf", "spark.kerberos.keytab=/etc/me.keytab"}; !slices.Equal(shown, want) || !maps.Equal(hidden, secrets) {
		t.Errorf("it shows %v, and hides %v", shown, hidden)
	}
}

func TestOnlyALocalSparkIsKeptOnLoopback(t *testing.T) {
	t.Setenv("SPARK_LOCAL_IP", "")
	t.Setenv("SPARK_LOCAL_HOSTNAME", "")
	for master, want := range map[string]bool{"local[2]": true, "local-cluster[2,1,1024]": true, "yarn": false, "spark://localhost:7077": false} {
		if got := loopback(master); slices.Contains(got, "SPARK_LOCAL_IP=127.0.0.1") != want {
			t.Errorf("%s gets %v", master, got)
		}
	}
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.2")
	if got := loopback("local"); got != nil {
		t.Errorf("the user's address gives way to %v", got)
	}
}

func TestCause(t *testing.T) {
	for exception, want := range map[string]string{
		"Job aborted\n    raise RuntimeError(f\"[usql task]{cause}[/usql task]\")\nRuntimeError: [usql task]usql: disk full\n  fix: x[/usql task]\n\tat a.b": "disk full\n  fix: x",
		"An error occurred\n: Executor lost\n\tat a.b\n\tat c.d\n": "An error occurred\n: Executor lost",
	} {
		if got := cause(exception); got != want {
			t.Errorf("got %q, not %q", got, want)
		}
	}
}

func TestSparkThatDoesNotStart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a shell")
	}
	folder := t.TempDir()
	t.Setenv("SPARK_HOME", "")
	t.Setenv("PATH", folder)
	application := New(Config{Master: "nowhere", Conf: map[string]string{"spark.a": "1"}})
	defer application.Close()
	if _, err := application.Open(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "neither in SPARK_HOME nor on PATH") {
		t.Errorf("without spark-submit: %v", err)
	}
	if err := os.WriteFile(filepath.Join(folder, "spark-submit"), []byte("#!/bin/sh\necho \"refused: $*\" >&2\nexit 7\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	_, err := application.Open(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "exit status 7") || !strings.Contains(err.Error(), "refused: --master nowhere --deploy-mode client --name usql --conf spark.a=1 ") {
		t.Errorf("with one that fails: %v", err)
	}
}
