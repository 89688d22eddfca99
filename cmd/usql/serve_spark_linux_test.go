package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/internal/need"
)

// clusters has one with two executor processes, all on loopback, and one that never gets an executor.
const clusters = `[spark.conf]
"spark.ui.enabled" = "false"
"spark.driver.host" = "127.0.0.1"
"spark.driver.bindAddress" = "127.0.0.1"
"spark.driver.extraJavaOptions" = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
"spark.executor.extraJavaOptions" = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
[spark.clusters.small]
master = "local-cluster[2,1,1024]"
conf = { "spark.hadoop.fs.s3a.secret.key" = "the-operators-own" }
[spark.clusters.full]
master = "local-cluster[1,1,1024]"
conf = { "spark.executor.cores" = "2" }`

// sparkSite is a site with clusters, and with a temporary folder of its own.
func sparkSite(t *testing.T) (_ *site, temp string) {
	s, temp := newSite(t), t.TempDir()
	writeFile(s.home, "usql.toml", clusters)
	s.environment = append(s.environment, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1", "TMPDIR="+temp)
	return s, temp
}

func TestASubmitterOnlyNamesACluster(t *testing.T) {
	t.Parallel()
	site, _ := sparkSite(t)
	site.environment = append(site.environment, "SPARK_HOME=", "PATH="+site.home) // so no Spark can start
	s, script := site.startServer(), writeFile(site.home, "sums.usql", sums)
	if _, session := s.request("GET", "/api/v1/session", ""); !strings.Contains(session, `"clusters":["full","small"]`) || strings.Contains(session, "local-cluster") {
		t.Errorf("got %s", session)
	}
	s.run(2, "choose from full, small", "submit", script, "--cluster", "local[2]")
	s.run(2, "choose from full, small", "schedule", "create", "a", script, "--cluster", "local[2]")
	for _, field := range []string{`"master": "local"`, `"conf": {"spark.master": "local"}`, `"cluster": {"master": "local"}`} {
		if response, text := s.request("POST", "/api/v1/jobs", `{"script": "DECLARE @a = 1;", `+field+`}`); response.StatusCode != 400 {
			t.Errorf("%s got %s", field, text)
		}
	}
	s.run(1, "is user code", "submit", "--cluster", "small", writeFile(s.home, "code.usql",
		`@r = SELECT System.IO.File.ReadAllText(p) AS text FROM (VALUES ("a")) AS t(p); OUTPUT @r TO "/a.csv" USING Outputters.Csv();`))
	s.run(3, "spark-submit is neither", "submit", script, "--cluster", "small", "--wait")

	s.run(0, "small", "schedule", "create", "a", script, "--cluster", "small")
	s.stop(syscall.SIGTERM)
	writeFile(site.home, "usql.toml", "")
	site.startServer().run(3, "no cluster", "schedule", "run", "a", "--wait")
}

func TestJobsOnSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("Spark is slow")
	}
	need.Programs(t, "spark-submit")
	site, temp := sparkSite(t)
	s, family := site.marked("--concurrency", "1")
	driving := func() bool {
		return slices.ContainsFunc(descendants(family, 0), func(environment string) bool { return strings.Contains(environment, "PYSPARK_GATEWAY_PORT=") })
	}
	tidy := func() bool {
		return len(descendants(family, s.process.Process.Pid)) == 0 && len(must(filepath.Glob(temp+"/usql-*"))) == 0
	}

	// Its server is killed while Spark starts. Its memory limit is far below what the JVM takes.
	site.run(0, "", "schedule", "create", "sums", writeFile(site.home, "sums.usql", sums), "--cluster", "small", "--memory-limit", "32MiB")
	id := site.run(0, "", "schedule", "run", "sums")
	s.until("Spark's driver runs", driving)
	s.stop(syscall.SIGKILL)
	s.until("nothing of Spark remains", tidy)
	s = site.startServer("--concurrency", "1", "--allow-user-code") // with which the processes of a local job count as its memory
	local := s.await(s.submit(api.Submission{Script: sums, Parameters: map[string]string{"out": "local"}}))
	job := s.await(id)
	if job.State != api.Succeeded || job.Kind != api.Spark || job.Cluster != "small" || job.Attempts != 2 {
		t.Fatalf("got %+v\n%s", job.Job, site.run(0, "", "job", "logs", id))
	}
	if got := string(must(os.ReadFile(filepath.Join(site.root, "sums.csv")))); got != "\"a\",4\r\n\"b\",2\r\n" {
		t.Errorf("got %q", got)
	}
	if !slices.EqualFunc(job.Stages, local.Stages, func(a, b api.Stage) bool {
		return a.State == b.State && a.Exchange == b.Exchange && slices.Equal(a.Needs, b.Needs) && a.RowsIn == b.RowsIn && a.RowsOut == b.RowsOut
	}) {
		t.Errorf("on Spark the graph is\n%+v, and here\n%+v", job.Stages, local.Stages)
	}
	if strings.Contains(site.run(0, "", "job", "logs", id)+site.run(0, "", "job", "show", id, "--json"), "the-operators-own") {
		t.Error("the job shows its cluster's secret")
	}
	s.until("nothing of Spark remains", tidy)

	// It is stopped in the same way as one that is cancelled.
	if job = s.await(s.submit(api.Submission{Script: sums, Cluster: "full", Limits: api.Limits{Seconds: 2}})); job.Fault != api.LimitFault {
		t.Errorf("got %+v", job.Job)
	}
	s.until("nothing of Spark remains", tidy)

	// Its server is killed while executors work.
	id = s.submit(api.Submission{Script: unending, Cluster: "small"})
	s.until("executors work", func() bool {
		if job = new(s.job(id)); job.State.Ended() {
			t.Fatalf("got %+v", job.Job)
		}
		return job.Stages != nil && job.Stages[0].State == api.Succeeded
	})
	if job = s.await(s.submit(api.Submission{Script: sums})); job.State != api.Succeeded { // in the only local slot
		t.Errorf("got %+v", job.Job)
	}
	s.stop(syscall.SIGKILL)
	s.until("nothing of Spark remains", tidy)
}
