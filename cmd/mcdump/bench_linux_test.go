package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/traffic"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

var (
	benchScale = flag.Float64("bench.scale", 1, "multiplies the length of the benchmarks' captures")
	benchSeed  = flag.Uint64("bench.seed", 1, "seeds the benchmarks' traffic")
	benchDir   = flag.String("bench.dir", "", "keeps the benchmarks' captures in this directory, and uses those that it holds")
)

func scaled(n int) int { return int(float64(n) * *benchScale) }

func benchGame(protocol int32) *traffic.Game {
	return traffic.NewGame(codec.NewCatalog(layout.Builtin()), protocol, *benchSeed)
}

func benchSecret(i int) *[16]byte {
	var secret [16]byte
	binary.BigEndian.PutUint64(secret[:], uint64(i+1)*0x9e3779b97f4a7c15)
	return &secret
}

func logIn(n *traffic.Network, g *traffic.Game, encrypted bool) []*traffic.Conn {
	conns := make([]*traffic.Conn, 40)
	for i := range conns {
		secret := benchSecret(i)
		if !encrypted {
			secret = nil
		}
		conns[i] = n.Dial()
		conns[i].Login(g, 256, secret)
	}
	return conns
}

// ticks is two million small packets to and from 40 players. loggedIn is called before play begins.
func ticks(n *traffic.Network, protocol int32, encrypted bool, loggedIn func()) {
	const mostInWrite = 100
	g := benchGame(protocol)
	conns := logIn(n, g, encrypted)
	loggedIn()
	for range scaled(2_000_000 * 2 / (mostInWrite + 3) / len(conns)) {
		for _, conn := range conns {
			conn.Tick(g, mostInWrite)
		}
	}
}

// unbatched is the packets of ticks with a segment for each, and to another player each time.
func unbatched(n *traffic.Network) {
	g := benchGame(769)
	conns := logIn(n, g, false)
	for round := range scaled(2_000_000 / len(conns)) {
		dir := layout.Clientbound
		if round%52 == 0 {
			dir = layout.Serverbound
		}
		for _, conn := range conns {
			conn.Send(g.Play(dir, 1)...)
		}
	}
}

func noise(size int) []byte {
	data := make([]byte, 0, size+8)
	random := traffic.Seed(*benchSeed)
	for len(data) < size {
		data = binary.LittleEndian.AppendUint64(data, random.Uint64())
	}
	return data[:size]
}

// strangers sends random bytes over connections whose start is not in the capture.
func strangers(n *traffic.Network, conns, bytesEach int) {
	data, emit := noise(4<<20), n.Emit
	n.Emit = func(s *capture.Segment) error {
		if len(s.Payload) == 0 {
			return nil
		}
		return emit(s)
	}
	for i := range conns {
		conn := n.Dial()
		for at := i * 7919; at < i*7919+bytesEach; at += 4096 {
			conn.Write(layout.Direction(at>>12&1), data[at%(len(data)-4096):][:4096])
		}
	}
}

// workloads make the benchmarks' captures.
var workloads = map[string]func(*traffic.Network){
	"small":     func(n *traffic.Network) { n.Dial().Login(benchGame(769), 256, nil) },
	"1.8":       func(n *traffic.Network) { ticks(n, 47, false, func() {}) },
	"1.20":      func(n *traffic.Network) { ticks(n, 763, false, func() {}) },
	"1.21":      func(n *traffic.Network) { ticks(n, 769, false, func() {}) },
	"26.4":      func(n *traffic.Network) { ticks(n, 778, false, func() {}) },
	"encrypted": func(n *traffic.Network) { ticks(n, 769, true, func() {}) },
	"unbatched": unbatched,
	"late": func(n *traffic.Network) {
		emit, started := n.Emit, false
		n.Emit = func(s *capture.Segment) error {
			if !started {
				return nil
			}
			return emit(s)
		}
		ticks(n, 769, false, func() { started = true })
	},
	"lossy": func(n *traffic.Network) {
		emit := n.Emit
		loss := 0.0
		random := traffic.Seed(*benchSeed)
		n.Emit = func(s *capture.Segment) error {
			if random.Float64() < loss {
				return nil
			}
			return emit(s)
		}
		ticks(n, 769, false, func() { loss = 0.01 })
	},
	"logins": func(n *traffic.Network) {
		g := benchGame(769)
		for i := range scaled(10_000) {
			conn := n.Dial()
			conn.Login(g, 256, benchSecret(i))
			conn.Tick(g, 20)
			conn.Close()
		}
	},
	"scanner": func(n *traffic.Network) {
		g := benchGame(769)
		request := g.Named(layout.Status, layout.Serverbound, "ping_start", nil)
		response := g.Named(layout.Status, layout.Clientbound, "server_info", codec.Fields{"response": codec.Text(strings.Repeat("status ", 20))})
		for range scaled(200_000) {
			conn := n.Dial()
			conn.Handshake(g, 1)
			conn.Send(request)
			conn.Send(response)
		}
	},
	"reversed": func(n *traffic.Network) {
		var tape traffic.Tape
		emit, g := n.Emit, benchGame(769)
		n.Emit = tape.Add
		conn := n.Dial()
		conn.Login(g, 256, nil)
		login := len(tape)
		for range scaled(100_000) {
			conn.Send(g.Play(layout.Clientbound, 1)...)
		}
		slices.Reverse(tape[login:])
		for i := range tape {
			tape[i].UnixNano = n.Now.UnixNano() + int64(i)*int64(n.Step)
			if err := emit(&tape[i]); err != nil {
				panic(err)
			}
		}
	},
	"random":      func(n *traffic.Network) { strangers(n, 1, scaled(1<<30)) },
	"random-many": func(n *traffic.Network) { strangers(n, scaled(1<<16), 1<<14) },
	"random-after-login": func(n *traffic.Network) {
		conn, data := n.Dial(), noise(1<<20)
		conn.Login(benchGame(769), 256, nil)
		for range scaled(1 << 10) {
			conn.Write(layout.Clientbound, data)
		}
	},
	"other": func(n *traffic.Network) {
		n.Server = netip.AddrPortFrom(n.Server.Addr(), 8443)
		strangers(n, scaled(1<<12), 1<<18)
	},
}

// benchFile returns the path of a workload's capture, or of the key log, and makes it if it is not there.
func benchFile(b *testing.B, dir, name string) string {
	path := filepath.Join(dir, fmt.Sprintf("seed%d-x%g-%s", *benchSeed, *benchScale, name))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	buffered := bufio.NewWriter(file)
	var out io.Writer = buffered
	finish := buffered.Flush
	name, compressed := strings.CutSuffix(name, ".zst")
	if compressed {
		encoder, _ := zstd.NewWriter(file) // it fails only on bad options
		out, finish = encoder, encoder.Close
	}
	if name == "keylog" {
		for i := range max(100_000, scaled(10_000)) {
			fmt.Fprintf(out, "%x\n", *benchSecret(i))
		}
	} else {
		writer := capture.NewWriter(out)
		network := traffic.NewNetwork(writer.WriteSegment)
		network.Step = 137 * time.Microsecond
		workloads[name](network)
		err = writer.Flush()
	}
	if err := errors.Join(err, finish(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkCommand times whole runs of mcdump, with the output discarded. @NAME stands for a workload's file.
func BenchmarkCommand(b *testing.B) {
	dir := cmp.Or(*benchDir, b.TempDir())
	// The test binary, which the other tests run as mcdump, starts more slowly.
	program := filepath.Join(b.TempDir(), "mcdump")
	if output, err := exec.Command("go", "build", "-o", program).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	var lines []string
	for _, form := range []string{
		"read", "read --format json", "read --format csv", "read -V", "read -x", "read --format json --expand",
		"read --format json -Y fields.entityId>800000", "stats", "explain", "check --fail-on never", "lag",
		"export -w " + os.DevNull, "report -w " + os.DevNull,
	} {
		lines = append(lines, form+" @small", form+" @1.21")
	}
	for _, workload := range []string{
		"@1.8", "@26.4", "@1.21.zst", "@unbatched", "@late", "@lossy", "@encrypted --keylog @keylog", "@logins --keylog @keylog",
		"@scanner", "@reversed", "@random", "@random-many", "@random-after-login", "@other",
	} {
		lines = append(lines, "read --format json "+workload)
	}
	lines = append(lines, "compare --conn 0 --fail-on never @small @small", "compare --conn 0 --fail-on never @1.21 @1.21")
	for _, line := range append(lines, "diff 1.7.10 26.3 --fail-on never", "decode --protocol 1.15.2 --dir serverbound 020f05") {
		b.Run(strings.ReplaceAll(line, "/", ""), func(b *testing.B) {
			args := strings.Fields(line)
			for i, arg := range args {
				if name, ok := strings.CutPrefix(arg, "@"); ok {
					args[i] = benchFile(b, dir, name)
				}
			}
			timeCommand(b, program, args)
		})
	}
	for _, workload := range []string{"small", "1.21"} {
		b.Run("Records @"+workload, func(b *testing.B) { timeIterator(b, benchFile(b, dir, workload)) })
		b.Run("Analyze @"+workload, func(b *testing.B) { timeAnalyzer(b, benchFile(b, dir, workload)) })
	}
}

func timeCommand(b *testing.B, program string, args []string) {
	// A child's peak memory starts from its parent's, so that is set back.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
	var cpu time.Duration
	var peakKiB float64
	for b.Loop() {
		var messages bytes.Buffer
		command := exec.Command(program, args...)
		command.Stderr = &messages
		if command.Run() != nil {
			b.Fatal(&messages)
		}
		state := command.ProcessState
		cpu = cpu + state.UserTime() + state.SystemTime()
		peakKiB = max(peakKiB, float64(state.SysUsage().(*syscall.Rusage).Maxrss))
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(peakKiB/1024, "MiB")
}

func timeIterator(b *testing.B, path string) {
	for b.Loop() {
		files, err := analysis.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range analysis.Records(files.Input, analysis.Options{}) {
			if err != nil {
				b.Fatal(err)
			}
		}
		files.Close()
	}
}

// A positionCounter is a library user's analyzer.
type positionCounter int

func (*positionCounter) Needs() analysis.Needs {
	return analysis.Needs{Packets: analysis.Named("position")}
}

func (c *positionCounter) Analyze(r *analysis.Record) error {
	if r.Packet.Fields.Field("y").Float() > 0 {
		*c++
	}
	return nil
}

func timeAnalyzer(b *testing.B, path string) {
	for b.Loop() {
		files, err := analysis.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := analysis.Analyze(files.Input, analysis.Options{}, new(positionCounter)); err != nil {
			b.Fatal(err)
		}
		files.Close()
	}
}

// BenchmarkProfile runs the common commands in this process, for -cpuprofile and -memprofile.
// default.pgo is its profile.
func BenchmarkProfile(b *testing.B) {
	dir := cmp.Or(*benchDir, b.TempDir())
	keys := benchFile(b, dir, "keylog")
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer discard.Close()
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = discard, discard
	for b.Loop() {
		for _, workload := range []string{"1.8", "1.20", "encrypted", "unbatched"} {
			for _, form := range []string{"read", "read --format json", "read --format csv", "stats", "explain"} {
				root := newRootCommand(append(strings.Fields(form), "--keylog", keys, benchFile(b, dir, workload)))
				if root.Execute() != nil {
					b.Fatal(form, workload)
				}
			}
		}
	}
}
