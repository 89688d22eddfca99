package spark

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// process is a running spark-submit.
type process struct {
	config  Config
	command *exec.Cmd
	folder  string
	token   string
	owner   *session
	port    chan string
	ended   chan struct{}
	last    []string // its last lines, to be read once it has ended
}

// findSubmit returns spark-submit from SPARK_HOME, or else from PATH.
func findSubmit() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("spark-submit")
	if err != nil {
		return "", errors.New("spark-submit is neither in SPARK_HOME nor on PATH\n  fix: install Spark or pyspark, or submit the files of `usql spark bundle` by hand")
	}
	return path, nil
}

// splitConf parts the settings that a command line may show from those that it may not.
func splitConf(conf map[string]string) (arguments []string, hidden map[string]string) {
	secret := regexp.MustCompile(`(?i)secret|passw|pwd|token|key|credential|sas\b|sig=|executorEnv|connection.?string|://[^/]*:[^/]*@`)
	hidden = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		if setting := key + "=" + conf[key]; secret.MatchString(setting) && !strings.HasSuffix(key, ".keytab") {
			hidden[key] = conf[key]
		} else {
			arguments = append(arguments, "--conf", setting)
		}
	}
	return arguments, hidden
}

// loopback returns the variables that keep a Spark within this machine off its network, where
// anybody could send it work. An address that the user has chosen stays.
func loopback(master string) []string {
	if !strings.HasPrefix(master, "local") || os.Getenv("SPARK_LOCAL_IP")+os.Getenv("SPARK_LOCAL_HOSTNAME") != "" {
		return nil
	}
	return []string{"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1"}
}

func submit(config Config) (_ *process, err error) {
	program, err := findSubmit()
	if err != nil {
		return nil, err
	}
	if config.Binary, err = binary(config.Binary); err != nil {
		return nil, err
	}
	p := &process{config: config, token: rand.Text(), port: make(chan string, 1), ended: make(chan struct{})}
	if p.folder, err = os.MkdirTemp("", "usql-spark-"); err != nil {
		return nil, err
	}
	shown, _ := splitConf(config.Conf)
	driver := filepath.Join(p.folder, DriverName)
	p.command = exec.Command(program, slices.Concat(
		[]string{"--master", config.Master, "--deploy-mode", "client", "--name", cmp.Or(config.Conf["spark.app.name"], config.Name, "usql")},
		shown, []string{driver, "--serve", config.Binary})...)
	p.command.Env = slices.Concat(os.Environ(), loopback(config.Master), []string{"USQL_SPARK_TOKEN=" + p.token})
	if err = os.WriteFile(driver, driverSource, 0o600); err == nil {
		err = p.start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.folder))
	}
	return p, nil
}

func (p *process) start() error {
	output, writer := io.Pipe()
	p.command.Stdout, p.command.Stderr = writer, writer
	p.command.WaitDelay = time.Second // executors on this machine may hold its output
	if err := p.command.Start(); err != nil {
		return fmt.Errorf("cannot start spark-submit: %w", err)
	}
	go func() { writer.CloseWithError(p.command.Wait()) }()
	go func() {
		defer close(p.ended)
		for lines := bufio.NewReader(output); ; {
			line, err := lines.ReadString('\n')
			if p.read(line); err != nil {
				return
			}
		}
	}()
	return nil
}

func (p *process) read(line string) {
	const kept = 8
	if port, ok := strings.CutPrefix(line, "usql-driver-port "); ok && len(p.port) == 0 {
		p.port <- strings.TrimSpace(port)
		return
	}
	if p.config.Log != nil {
		_, _ = io.WriteString(p.config.Log, line) // Spark must not stop for a log
	}
	if !strings.Contains(line, " INFO ") {
		p.last = append(p.last, withoutFrames(line)...)
		p.last = p.last[max(0, len(p.last)-kept):]
	}
}

// connect waits until Spark has an executor, and returns the driver's address.
func (p *process) connect(ctx context.Context) (address string, err error) {
	select {
	case port := <-p.port:
		address = port + ":" + p.token
	case <-p.ended:
		return "", p.failedToStart()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if p.owner, err = dial(ctx, address); err != nil {
		return "", err
	}
	_, hidden := splitConf(p.config.Conf)
	switch answer, err := p.owner.ask(message{Conf: hidden}); {
	case !p.owner.untie():
		return "", ctx.Err()
	case err != nil:
		p.stop()
		return "", p.failedToStart()
	case answer.Error != "":
		return "", fmt.Errorf("cannot start Spark: %s", cause(answer.Error))
	}
	return address, nil
}

func (p *process) failedToStart() error {
	return fmt.Errorf("spark-submit ended before the job could start (%s)\n%s", p.command.ProcessState, strings.Join(p.last, "\n"))
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// stop asks ever more firmly, until the process has ended.
func (p *process) stop() {
	const patience = 15 * time.Second
	wait := time.Duration(0)
	if p.owner != nil {
		p.owner.Close()
		wait = patience
	}
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		select {
		case <-p.ended:
		case <-time.After(wait):
			_ = p.command.Process.Signal(signal) // it may just have ended
		}
		wait = patience
	}
	<-p.ended
	_ = os.RemoveAll(p.folder) // what stays only takes room
}
