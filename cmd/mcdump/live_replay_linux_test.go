package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcdump/mcdump/capture"
)

var (
	replayPath  = flag.String("replay", livePlain, "the IPv4 capture that BenchmarkLive sends")
	replayRates = flag.String("replay.rates", "100000", "the rates to try, in Minecraft packets a second, with commas between")
	replayFor   = flag.Duration("replay.for", 10*time.Second, "how long to send at each rate")
	replayFlags = flag.String("replay.flags", "--format json", "flags for mcdump")
)

// BenchmarkLive sends a capture over a veth pair again and again, from new clients each time,
// and reports how mcdump live keeps up. docs/performance.md shows how to run it.
func BenchmarkLive(b *testing.B) {
	segments := segmentsIn(b, *replayPath)
	flags := strings.Fields(*replayFlags)
	var summary strings.Builder
	read := exec.Command("mcdump", append([]string{"read", *replayPath}, flags...)...)
	read.Stderr = &summary
	liveMust(b, read.Run())
	packetsInLap := numberIn(b, summary.String(), `(\d+) packets`)

	for rate := range strings.SplitSeq(*replayRates, ",") {
		b.Run(rate, func(b *testing.B) {
			laps := max(1, int(numberIn(b, rate, `^(\d+)$`)*replayFor.Seconds()/packetsInLap))
			perSegment := packetsInLap / float64(len(segments)) / numberIn(b, rate, `^(\d+)$`) * float64(time.Second)
			send := wire(b)
			live := sniff(b, false, append([]string{"mcdump", "live", "-i", "far"}, flags...)...)
			var heap []float64
			start, sent := time.Now(), 0
			for range laps {
				for burst := range slices.Chunk(segments, 64) {
					elapsed := time.Since(start)
					if elapsed > *replayFor*time.Duration(len(heap)+1)/10 {
						heap = append(heap, privateMiB(b, live.Process.Pid))
					}
					time.Sleep(time.Duration(float64(sent)*perSegment) - elapsed)
					send(burst)
					sent += len(burst)
				}
				moveClients(segments)
			}
			sending := time.Since(start)
			_, summary := live.stop(os.Interrupt)
			behind := time.Since(start) - sending

			packets := packetsInLap * float64(laps)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(packets/sending.Seconds(), "packets/s")
			b.ReportMetric(float64(sent)/sending.Seconds(), "segments/s")
			b.ReportMetric(numberIn(b, summary, `(\d+) dropped by`), "dropped")
			b.ReportMetric(packets-numberIn(b, summary, `(\d+) packets`), "undecoded")
			b.ReportMetric(behind.Seconds(), "s-to-finish")
			b.ReportMetric((live.ProcessState.UserTime()+live.ProcessState.SystemTime()).Seconds()/sending.Seconds(), "cores")
			b.Logf("MiB beside the kernel's buffer, at each tenth of the run: %.0f\n%s", heap, summary)
		})
	}
}

func numberIn(t testing.TB, text, pattern string) float64 {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in %q", pattern, text)
	}
	number, err := strconv.ParseFloat(match[1], 64)
	liveMust(t, err)
	return number
}

func privateMiB(t testing.TB, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	liveMust(t, err)
	return numberIn(t, string(status), `RssAnon:\s*(\d+)`) / 1024
}

// moveClients gives each client, which is the end with the higher port, another address.
func moveClients(segments []capture.Segment) {
	for i := range segments {
		client := &segments[i].Src
		if segments[i].Dst.Port() > client.Port() {
			client = &segments[i].Dst
		}
		address := client.Addr().As4()
		binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])+1<<8)
		*client = netip.AddrPortFrom(netip.AddrFrom4(address), client.Port())
	}
}

// appendEthernetFrame addresses the frame to no one and leaves out the checksums, so the receiving
// kernel shows it to captures and does no more.
func appendEthernetFrame(b []byte, s *capture.Segment) []byte {
	be := binary.BigEndian
	src := s.Src.Addr().As4()
	dst := s.Dst.Addr().As4()
	b = append(b, "\x02\x00\x00\x00\x00\x01\x02\x00\x00\x00\x00\x02\x08\x00\x45\x00"...)
	b = append(be.AppendUint16(b, uint16(40+len(s.Payload))), "\x00\x00\x40\x00\x40\x06\x00\x00"...)
	b = append(append(b, src[:]...), dst[:]...)
	b = be.AppendUint16(be.AppendUint16(b, s.Src.Port()), s.Dst.Port())
	b = be.AppendUint32(be.AppendUint32(b, s.Seq), s.Ack)
	return append(append(b, 0x50, byte(s.Flags), 0xff, 0xff, 0, 0, 0, 0), s.Payload...)
}
