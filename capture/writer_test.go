package capture

import (
	"bytes"
	"errors"
	"net/netip"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

func converse(t *testing.T, client, server netip.AddrPort, emit func(*Segment) error) {
	at := time.Unix(epoch, 123456789)
	c := NewConversation(client, server, emit)
	must(t, errors.Join(c.Open(at), c.Send(Client, at, []byte("ask")), c.Send(Server, at, make([]byte, 150_001)),
		c.Finish(Server, at), c.Send(Client, at, []byte("last")), c.Close(Server, at)))
	at = at.Add(time.Second)
	must(t, errors.Join(c.Open(at), c.Reset(Server, at), c.Close(Client, at)))
}

func TestConversationAcknowledgesAllThatWasSent(t *testing.T) {
	next := map[netip.AddrPort]uint32{}
	var flags []byte
	converse(t, client4, server4, func(s *Segment) error {
		if s.Flags&SYN == 0 && s.Seq != next[s.Src] || s.Flags&ACK != 0 && s.Ack != next[s.Dst] {
			t.Errorf("segment %d has %d and %d, want %d and %d", len(flags), s.Seq, s.Ack, next[s.Src], next[s.Dst])
		}
		next[s.Src] = s.Seq + uint32(len(s.Payload))
		if s.Flags&(SYN|FIN) != 0 {
			next[s.Src]++
		}
		flags = append(flags, byte(s.Flags))
		return nil
	})
	if want := unhex("021210 18 181818 1110 18 1110 021210 14"); !bytes.Equal(flags, want) {
		t.Errorf("flags are % x, want % x", flags, want)
	}
}

func TestWrittenSegmentsReadBack(t *testing.T) {
	for client, server := range map[netip.AddrPort]netip.AddrPort{client4: server4, client6: server6} {
		var file bytes.Buffer
		var want []Segment
		w := NewWriter(&file)
		converse(t, client, server, func(s *Segment) error {
			want = append(want, *s)
			want[len(want)-1].Record = int64(len(want))
			return w.WriteSegment(s)
		})
		must(t, w.Flush())
		if diff := segmentDiff(want, readBytes(file.Bytes()).segments); diff != "" {
			t.Error(diff)
		}

		reader, err := pcapgo.NewNgReader(&file, pcapgo.DefaultNgReaderOptions)
		must(t, err)
		for range want {
			data, _, err := reader.ReadPacketData()
			must(t, err)
			packet := gopacket.NewPacket(data, layers.LinkTypeRaw, gopacket.Default)
			must(t, packet.TransportLayer().(*layers.TCP).SetNetworkLayerForChecksum(packet.NetworkLayer()))
			if err, wrong := packet.VerifyChecksums(); err != nil || len(wrong) > 0 {
				t.Errorf("checksums: %v %v", err, wrong)
			}
		}
	}
}

func TestWriterSplitsAndMapsWhatIPCannotCarry(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file)
	must(t, w.WriteSegment(&Segment{Src: client4, Dst: server6, Seq: 1, Flags: FIN | ACK, Payload: make([]byte, maxPayload+5), Snapped: 9}))
	must(t, w.Close())
	mapped := netip.AddrPortFrom(netip.AddrFrom16(client4.Addr().As16()), client4.Port())
	want := []Segment{
		{Stamp: Stamp{Record: 1}, Src: mapped, Dst: server6, Seq: 1, Flags: ACK, Payload: make([]byte, maxPayload)},
		{Stamp: Stamp{Record: 2}, Src: mapped, Dst: server6, Seq: 1 + maxPayload, Flags: FIN | ACK, Payload: make([]byte, 5), Snapped: 9},
	}
	if diff := segmentDiff(want, readBytes(file.Bytes()).segments); diff != "" {
		t.Error(diff)
	}
	wantError(t, w.WriteSegment(&Segment{}), "cannot write")
}

func TestCreateMakesAnExistingFilePrivateAndEmpty(t *testing.T) {
	path := writeFiles(t, make([]byte, 1000))[0]
	must(t, os.Chmod(path, 0o644))
	w, err := Create(path)
	must(t, err)
	must(t, w.Close())
	drain(open(t, path)).expect(t, "", "")
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode is %v", info.Mode())
	}
}
