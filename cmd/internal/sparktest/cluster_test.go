//go:build linux

package sparktest

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/cli"
	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/runtime/database/databasetest"
	"github.com/usql/usql/runtime/spark"
	"github.com/usql/usql/runtime/storage/storagetest"
)

const (
	folderVariable = "USQL_SPARK_TEST_FOLDER"
	confSecret     = "c0nf-s3cret-value"
)

// TestMain lets the test binary be usql, on the driver and on the executors.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && slices.Contains([]string{"run", "spark"}, os.Args[1]) {
		status := cli.Main(os.Args[1:])
		// A task that takes the file "stall" does its work, and then hangs until Spark gives up on it.
		if folder := os.Getenv(folderVariable); folder != "" && os.Remove(filepath.Join(folder, "stall")) == nil {
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
		os.Exit(status)
	}
	status := storagetest.Main(m)
	if databasetest.Stop(); shared.application != nil {
		shared.application.Close()
		if work, err := os.Readlink(filepath.Join(shared.folder, "work")); err == nil && strings.HasPrefix(filepath.Base(work), "app-") {
			_ = os.RemoveAll(work) // Spark leaves it in its own home
		}
		_ = os.RemoveAll(shared.folder)
	}
	os.Exit(status)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// shared is the one application in which all tests run their jobs.
var shared struct {
	once        sync.Once
	folder      string
	application *spark.Application
	address     string
	err         error
}

// java starts each executor on an address of its own, since Spark speculates
// only on another host, and without the cloud keys. It notes the process id and the application's folder.
const java = `#!/bin/bash
arguments=("$@")
for i in "${!arguments[@]}"; do
  case ${arguments[i]} in
    --executor-id) id=${arguments[i+1]} ;;
    --hostname) host=$((i+1)) ;;
  esac
done
arguments[host]=127.0.0.$((id+2))
unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
ln -sfn "$(dirname "$PWD")" %[1]q/work
echo $$ > %[1]q/executor-$id
exec %[2]q "${arguments[@]}"
`

func needSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("Spark is slow")
	}
	need.Programs(t, "spark-submit", "java", "dotnet")
}

// loopback has the settings that keep Spark on this machine, and small.
func loopback() map[string]string {
	for _, name := range []string{"SPARK_LOCAL_IP", "SPARK_LOCAL_HOSTNAME"} {
		check(os.Setenv(name, "127.0.0.1"))
	}
	const quickStart = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	return map[string]string{
		"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
		"spark.driver.extraJavaOptions": quickStart, "spark.executor.extraJavaOptions": quickStart, "spark.locality.wait": "0",
	}
}

func start() {
	shared.folder = must(os.MkdirTemp("", "usql-spark-test-"))
	check(os.Mkdir(filepath.Join(shared.folder, "bin"), 0o777))
	check(os.WriteFile(filepath.Join(shared.folder, "bin", "java"), fmt.Appendf(nil, java, shared.folder, must(exec.LookPath("java"))), 0o777))
	conf := loopback()
	for key, value := range map[string]string{
		"spark.executorEnv.JAVA_HOME": shared.folder, "spark.executorEnv." + folderVariable: shared.folder,
		"spark.executorEnv.AWS_EC2_METADATA_DISABLED": "true", "spark.hadoop.fs.azure.account.key.lake": confSecret,
		"spark.eventLog.enabled": "true", "spark.eventLog.dir": shared.folder, "spark.eventLog.compress": "false", "spark.eventLog.rolling.enabled": "false",
		"spark.usql.taskBytes": "4k", "spark.usql.broadcastBytes": "512", "spark.usql.slots": "2",
		"spark.speculation": "true", "spark.speculation.quantile": "0.5", "spark.speculation.minTaskRuntime": "2s",
		"spark.shuffle.io.maxRetries": "0", "spark.local.dir": filepath.Join(shared.folder, "local"),
	} {
		conf[key] = value
	}
	log := must(os.Create(filepath.Join(shared.folder, "log")))
	shared.application = spark.New(spark.Config{Master: "local-cluster[2,1,1024]", Conf: conf, Log: log})
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	shared.address, shared.err = shared.application.Address(ctx)
}

// useSpark starts the shared application, unless it is running.
func useSpark(t *testing.T) {
	needSpark(t)
	if shared.once.Do(start); shared.err != nil {
		t.Fatal(shared.err)
	}
}

func sparkLog() string { return string(must(os.ReadFile(filepath.Join(shared.folder, "log")))) }

func eventLog() string {
	return string(must(os.ReadFile(must(filepath.Glob(filepath.Join(shared.folder, "app-*")))[0])))
}
