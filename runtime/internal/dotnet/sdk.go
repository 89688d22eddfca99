// Package dotnet runs users' C# in real .NET.
//
// A host, written in C# and embedded here as source, is built on first use by
// the SDK's compiler. As a child process it either compiles, for a Compiler, or
// runs what was compiled on batches of rows, for a Session. All that is
// compiled is cached by content, so a script that has run before compiles nothing.
package dotnet

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/child"
)

//go:embed host/*.cs
var hostSources embed.FS

// hostName is the assembly that users' DLLs were built against, whose place the host takes.
const hostName = "Microsoft.Analytics.Interfaces"

// oldestSDK is the first that compiles the host.
const oldestSDK = 8

// sdk is an installed .NET SDK.
type sdk struct {
	program    string // dotnet
	folder     string // sdk/VERSION
	references string // the framework's reference assemblies
	major      int
}

// Installed reports whether there is a .NET SDK to run user code with.
func Installed() bool {
	_, err := findSDK()
	return err == nil
}

func findSDK() (sdk, error) {
	if found, ok := newestSDK(os.Getenv("DOTNET_ROOT")); ok {
		return found, nil
	}
	if program, err := exec.LookPath("dotnet"); err == nil {
		program, _ = filepath.EvalSymlinks(program)
		// In a conda environment, bin/dotnet may be a script.
		for _, root := range []string{filepath.Dir(program), filepath.Join(program, "..", "..", "lib", "dotnet")} {
			if found, ok := newestSDK(root); ok {
				return found, nil
			}
		}
	}
	return sdk{}, &diag.Lack{Need: diag.NeedProgram, Name: "the .NET SDK", Err: fmt.Errorf(
		"no .NET SDK was found\n  fix: install the .NET SDK %d or later, and put dotnet on PATH or set DOTNET_ROOT to its folder", oldestSDK)}
}

func newestSDK(root string) (newest sdk, ok bool) {
	if !filepath.IsAbs(root) {
		return newest, false
	}
	program := filepath.Join(root, "dotnet")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	for _, compiler := range glob(root, "sdk/*/Roslyn/bincore/csc.dll") {
		found := sdk{program: program, folder: filepath.Join(compiler, "..", "..", "..")}
		_, _ = fmt.Sscanf(filepath.Base(found.folder), "%d.", &found.major) // else it is too old
		packs := glob(root, fmt.Sprintf("packs/Microsoft.NETCore.App.Ref/*/ref/net%d.0", found.major))
		if len(packs) > 0 && found.major >= max(oldestSDK, newest.major) {
			found.references = packs[len(packs)-1]
			newest, ok = found, true
		}
	}
	return newest, ok
}

// glob lists files below a folder whose own name is no pattern.
func glob(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
	for i, path := range paths {
		paths[i] = filepath.Join(folder, path)
	}
	return paths
}

// host is the host, built for one SDK.
type host struct {
	sdk
	cache cache // of what this host has compiled
}

func openHost(ctx context.Context) (*host, error) {
	found, err := findSDK()
	if err != nil {
		return nil, err
	}
	root, err := openCache()
	if err != nil {
		return nil, err
	}
	content := [][]byte{[]byte(found.folder), []byte(found.references), []byte(found.runtimeConfig())}
	sources, _ := fs.Glob(hostSources, "host/*")
	for _, name := range sources {
		text, _ := hostSources.ReadFile(name)
		content = append(content, text)
	}
	name := digest(content...)
	if !root.has(name) { // usql or the SDK is new
		root.evict()
	}
	h := &host{found, cache(root.path(name))}
	return h, h.cache.folder("host", func(folder string) error { return found.build(ctx, folder) })
}

func (s sdk) build(ctx context.Context, folder string) error {
	if err := os.CopyFS(folder, hostSources); err != nil {
		return err
	}
	roslyn := filepath.Join(s.folder, "Roslyn", "bincore")
	options := strings.Fields("-nologo -nostdlib -optimize+ -deterministic -langversion:12 -warn:0 -recurse:*.cs -out:" + hostName + ".dll")
	for _, path := range append(glob(s.references, "*.dll"), filepath.Join(roslyn, "Microsoft.CodeAnalysis.dll"), filepath.Join(roslyn, "Microsoft.CodeAnalysis.CSharp.dll")) {
		options = append(options, `-r:"`+path+`"`)
	}
	for name, text := range map[string]string{"options.rsp": strings.Join(options, "\n"), hostName + ".runtimeconfig.json": s.runtimeConfig()} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	compiler := exec.CommandContext(ctx, s.program, filepath.Join(roslyn, "csc.dll"), "-noconfig", "@options.rsp")
	compiler.Dir, compiler.Env = folder, append(os.Environ(), environment()...)
	if output, err := compiler.CombinedOutput(); err != nil {
		return fmt.Errorf("the .NET SDK in %s cannot compile the host for user code: %w\n%s", s.folder, err, output)
	}
	return nil
}

// runtimeConfig trades peak speed for a quick start and little memory, since each thread has a host.
func (s sdk) runtimeConfig() string {
	return fmt.Sprintf(`{"runtimeOptions": {
		"framework": {"name": "Microsoft.NETCore.App", "version": "%d.0.0"},
		"configProperties": {"System.GC.Concurrent": false, "System.GC.Gen0Size": 8388608, "System.Runtime.TieredPGO": false}}}`, s.major)
}

// environment has Azure's time zone, and spares .NET the work of being debuggable.
func environment() []string {
	return []string{"TZ=UTC", "DOTNET_EnableDiagnostics=0", "DOTNET_EnableWriteXorExecute=0", "DOTNET_CLI_TELEMETRY_OPTOUT=1"}
}

// command starts the host in a mode, "compile" or "run".
func (h *host) command(mode string) child.Command {
	assembly := filepath.Join(h.cache.path("host"), hostName+".dll")
	args := []string{assembly, mode, h.folder, h.references, strconv.Itoa(os.Getpid())}
	return child.Command{Name: ".NET", Path: h.program, Args: args, Env: environment()}
}
