package storagetest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

// server is an object store in a child process.
type server struct {
	program, scheme string
	path            string // of its endpoint
	// arguments gets a folder and free ports, of which the first is for the API.
	arguments func(folder string, ports []string) []string
	connect   func(endpoint string) (sdk, error)
	// warm, if not nil, fails while a server that has taken one write would stall the next.
	warm func(ctx context.Context, ports []string) error

	once    sync.Once
	err     error
	folder  string
	ports   []string
	address string
	sdk     sdk
	process *exec.Cmd
	exited  chan struct{}
}

var azurite = &server{
	program: "azurite-blob", scheme: "az", path: "/" + Account, connect: connectAzure,
	arguments: func(folder string, ports []string) []string {
		return []string{
			"--blobHost", "127.0.0.1", "--blobPort", ports[0], "--location", folder,
			"--silent", "--disableTelemetry", "--skipApiVersionCheck",
		}
	},
}

var seaweed = &server{
	program: "weed", scheme: "s3", connect: connectS3, warm: masterAssigns,
	arguments: func(folder string, ports []string) []string {
		arguments := []string{
			"server", "-dir=" + folder, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.port.iceberg=0",
			"-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-master.raftHashicorp", "-master.electionTimeout=1s",
			"-volume.max=50", "-volume.minFreeSpace=0",
			"-filer.localSocket=" + filepath.Join(folder, "f.sock"), "-s3.localSocket=" + filepath.Join(folder, "s.sock"),
		}
		for i, part := range []string{"s3", "master", "volume", "filer"} {
			arguments = append(arguments, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		}
		return arguments
	},
}

// masterAssigns asks SeaweedFS for room. Once it has a volume, its master refuses that
// until it has led for 15 seconds, and writes that arrive meanwhile back off for longer.
func masterAssigns(ctx context.Context, ports []string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:"+ports[2]+"/dir/assign?collection="+bucket, nil)
	if err != nil {
		return err
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if _ = answer.Body.Close(); answer.StatusCode != http.StatusOK {
		return errors.New("its master answers " + answer.Status)
	}
	return nil
}

func (s *server) endpoint(address string) string { return "http://" + address + s.path }

func (s *server) start() error {
	s.once.Do(func() {
		const tries = 4 // another process may take a port first
		for range tries {
			if s.err = s.launch(); s.err == nil {
				return
			}
			s.stop()
		}
	})
	return s.err
}

func (s *server) launch() error {
	ports, err := freePorts(8)
	if err != nil {
		return err
	}
	if s.folder, err = os.MkdirTemp("", "usql-store-"); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.ports, s.address = ports, "127.0.0.1:"+ports[0]
	if s.sdk, err = s.connect(s.endpoint(s.address)); err != nil {
		return err
	}
	process := exec.Command(s.program, s.arguments(s.folder, ports)...)
	process.Dir, process.Stdout, process.Stderr = s.folder, log, log
	process.Env = append(os.Environ(), "AZURITE_ACCOUNTS="+Account+":"+AzureKey, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1")
	if err := s.run(process); err != nil {
		return err
	}
	if err := s.await(); err != nil {
		printed, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s did not start: %w\n%s", s.program, err, printed[max(0, len(printed)-2000):])
	}
	return nil
}

// run starts a process that ends with this one, where the system can arrange that.
func (s *server) run(process *exec.Cmd) error {
	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		defer tie(process)()
		err := process.Start()
		if started <- err; err == nil {
			_ = process.Wait() // it only ever gets killed
		}
	}()
	err := <-started
	if err == nil {
		s.process, s.exited = process, exited
	}
	return err
}

// await returns once the server takes writes.
func (s *server) await() error {
	err := s.poll(func(ctx context.Context) error {
		created := s.sdk.createBucket(ctx) // it fails if an earlier try has made it
		if err := s.sdk.put(ctx, "ready", []byte("yes"), nil); err != nil {
			return errors.Join(created, err)
		}
		return nil
	})
	if err != nil || s.warm == nil {
		return err
	}
	return s.poll(func(ctx context.Context) error { return s.warm(ctx, s.ports) })
}

func (s *server) poll(try func(context.Context) error) error {
	for deadline := time.Now().Add(3 * time.Minute); ; {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		err := try(ctx)
		if cancel(); err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it has exited")
		case <-time.After(100 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}

func (s *server) stop() {
	if s.process != nil {
		_ = s.process.Process.Kill() // its data is of no use, and an orderly end takes long
		<-s.exited
		s.process = nil
		for _, port := range s.ports {
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock") // it has no flag to put these elsewhere
			for _, socket := range sockets {
				_ = os.Remove(socket)
			}
		}
	}
	if s.folder != "" {
		_ = os.RemoveAll(s.folder)
	}
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports, nil
}
