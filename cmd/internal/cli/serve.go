package cli

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/jobs"
	"github.com/usql/usql/cmd/internal/server"
)

const (
	defaultAddress   = "127.0.0.1:8780"
	tokenVariable    = "USQL_TOKEN"
	databaseVariable = "USQL_DATABASE"
	// shortestPublicToken is too long to guess over a network.
	shortestPublicToken = 16
)

// serving is what the flags say about a server.
type serving struct {
	project
	jobs                     jobs.Config
	web                      server.Config
	listen, certificate, key string
	logLevel                 slog.Level
}

func serveCommand() *cobra.Command {
	s := &serving{jobs: jobs.Defaults()}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the job server",
		Long: "Run the job server: a queue of jobs, streams, schedules, a REST API and web pages.\n" +
			"Its first admin token is " + tokenVariable + " if that is set. Otherwise one is made, and shown once.",
		Example: "  usql serve --data-root lake",
		Args:    cobra.NoArgs,
		RunE:    action(func(command *cobra.Command, _ []string) error { return s.serve(command) }),
	}
	s.projectFlags(command)
	s.flags(command.Flags())
	return command
}

func (s *serving) flags(flags *pflag.FlagSet) {
	flags.StringVar(&s.listen, "listen", defaultAddress, "the `address` to listen on; any but loopback needs TLS")
	flags.StringVar(&s.certificate, "tls-cert", "", "the PEM `file` of a certificate, to serve HTTPS")
	flags.StringVar(&s.key, "tls-key", "", "the PEM `file` of its private key")
	flags.BoolVar(&s.web.Proxied, "behind-tls-proxy", false, "say that a proxy in front provides TLS")
	flags.StringSliceVar(&s.web.Hosts, "host", nil, "a `name` by which clients reach the server; may be repeated")
	flags.StringVar(&s.jobs.StateDir, "state-dir", "", "the `folder` for the SQLite database (default: one for this data root, among the user's settings)")
	flags.StringVar(&s.jobs.Database, "database", "", "the `URL` of a PostgreSQL database, which several servers can share (default: $"+databaseVariable+")")
	flags.BoolVar(&s.jobs.UserCode, "allow-user-code", false, "let scripts run C#, Python and R, which can do all that this process can")
	flags.Func("concurrency", fmt.Sprintf("run `N` jobs at once (default %d)", s.jobs.Concurrency), func(text string) (err error) {
		s.jobs.Concurrency, err = parseCount(text)
		return err
	})
	limitFlags(flags, &s.jobs.Limits, "one for each core", "60% of the memory, divided by the concurrency", "24h")
	flags.Var(decimalInt(&s.jobs.SparkConcurrency, s.jobs.SparkConcurrency), "spark-concurrency", "drive `N` jobs on Spark clusters at once, besides the others")
	flags.Var(decimalInt(&s.jobs.MaxStreams, s.jobs.MaxStreams), "max-streams", "refuse a stream while there are `N`, on all servers")
	flags.Var(decimalInt(&s.jobs.MaxQueued, s.jobs.MaxQueued), "max-queued", "refuse jobs while `N` are waiting")
	flags.DurationVar(&s.jobs.Grace, "grace", s.jobs.Grace, "how long running jobs get to end when the server stops")
	flags.DurationVar(&s.jobs.Lease, "failover", s.jobs.Lease, "how long a server may be silent before its jobs go to another")
	flags.DurationVar(&s.jobs.Keep, "keep", s.jobs.Keep, "how long ended jobs are kept")
	flags.Var(decimalInt(&s.jobs.KeepJobs, s.jobs.KeepJobs), "keep-jobs", "keep only the newest `N` jobs, and those of the last day")
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "the lowest `level` to log: debug, info, warn or error")
}

func (s *serving) serve(command *cobra.Command) error {
	ctx, given := command.Context(), strings.TrimSpace(os.Getenv(tokenVariable))
	if err := s.jobs.Validate(); err != nil {
		return usageError{err}
	}
	address, err := s.secure(given)
	if err != nil {
		return usageError{err}
	}
	if err := s.hideOwnFiles(); err != nil {
		return err
	}
	root, err := s.openRoot(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	s.jobs.Root, s.jobs.Log = root, slog.New(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: s.logLevel}))
	if err := s.complete(); err != nil {
		return err
	}
	// Before the database is opened, so that a busy port does not waste the token that is shown once.
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	service, err := jobs.Open(ctx, s.jobs)
	if err != nil {
		return err
	}
	defer service.Close()
	generated, err := service.Bootstrap(ctx, given)
	if err != nil {
		return err
	}
	s.announce(command.OutOrStdout(), listener.Addr(), generated)
	s.web.Jobs, s.web.Root, s.web.Log, s.web.Version = service, root, s.jobs.Log, version()
	return server.Serve(ctx, listener, s.web)
}

// secure returns the address to listen on, if that is safe, and works out the names that the server has there.
func (s *serving) secure(token string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", s.listen)
	if err != nil {
		return nil, fmt.Errorf("--listen takes an address such as %s: %w", defaultAddress, err)
	}
	if s.certificate != "" || s.key != "" {
		pair, err := tls.LoadX509KeyPair(s.certificate, s.key)
		if err != nil {
			return nil, fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
		s.web.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		s.web.Hosts = append(s.web.Hosts, pair.Leaf.DNSNames...)
	}
	if name, _, _ := net.SplitHostPort(s.listen); name != "" {
		s.web.Hosts = append(s.web.Hosts, name)
	}
	for i, name := range s.web.Hosts {
		s.web.Hosts[i] = strings.ToLower(name)
	}
	switch local := address.IP.IsLoopback(); {
	case !local && s.web.TLS == nil && !s.web.Proxied:
		return nil, fmt.Errorf("%s can be reached from other machines, so it needs TLS: give --tls-cert and --tls-key, or --behind-tls-proxy", s.listen)
	case (!local || s.web.Proxied) && token != "" && len(token) < shortestPublicToken:
		return nil, fmt.Errorf("on a server that other machines can reach, %s needs at least %d characters", tokenVariable, shortestPublicToken)
	}
	return address, nil
}

// hideOwnFiles keeps out of reach what would give a script the server's secrets, or its powers at the
// next job or start. A usql.toml that it has not read is among those: the next start might.
func (s *serving) hideOwnFiles() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s.jobs.Launcher.Command, settings.Private = []string{program, workerName}, []string{config.Name}
	own := []string{program, settings.Path, s.jobs.StateDir, s.certificate, s.key}
	for _, cluster := range settings.Spark.Clusters {
		own = append(own, cluster.Binary)
	}
	for _, path := range slices.DeleteFunc(own, func(path string) bool { return path == "" }) {
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		settings.Private = append(settings.Private, path)
	}
	return nil
}

// complete fills in what depends on the data root and the environment.
func (s *serving) complete() error {
	settings, err := s.settings()
	if err != nil {
		return err
	}
	s.jobs.Settings = *settings
	s.jobs.Settings.DataRoot = s.jobs.Root.Config().DataRoot
	if s.jobs.Database == "" {
		s.jobs.Database = os.Getenv(databaseVariable)
	}
	if s.jobs.Database == "" && s.jobs.StateDir == "" {
		home, err := os.UserConfigDir()
		if err != nil {
			return usagef("there is no folder for the server's state (%v); give --state-dir", err)
		}
		place, _, _ := strings.Cut(s.jobs.Settings.DataRoot, "?") // a URL's signature may change
		s.jobs.StateDir = filepath.Join(home, "usql", "servers", fmt.Sprintf("%.8x", sha256.Sum256([]byte(place))))
	}
	s.jobs.Launcher.Environment = jobEnvironment(os.Environ(), s.jobs.Database)
	return nil
}

// jobEnvironment leaves out the variables that open the server or its database.
func jobEnvironment(environment []string, database string) (kept []string) {
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name) // as Windows compares them
		opensDatabase := database != "" && (strings.HasPrefix(name, "PG") || strings.Contains(value, database))
		if name != tokenVariable && name != databaseVariable && !opensDatabase {
			kept = append(kept, variable)
		}
	}
	return kept
}

func (s *serving) announce(to io.Writer, address net.Addr, token string) {
	scheme := "http"
	if s.web.TLS != nil {
		scheme = "https"
	}
	if token != "" {
		fmt.Fprintf(to, "The admin token is shown only this once:\n  %s=%s\n", tokenVariable, token)
	}
	fmt.Fprintf(to, "Listening on %s://%s\n", scheme, address)
	state := s.jobs.StateDir
	if s.jobs.Database != "" {
		state = "PostgreSQL"
	}
	s.jobs.Log.Info("started", "address", address.String(), "state", state, "version", version(), "concurrency", s.jobs.Concurrency, "userCode", s.jobs.UserCode)
}
