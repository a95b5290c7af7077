package main

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcdump/mcdump/capture"
)

func init() { scriptCommands["packets2pcap"] = packetsToCapture }

// packetsToCapture is "packets2pcap PACKETS CAPTURE". Each line is C or S for the sender, then a packet in hex.
func packetsToCapture(ts *testscript.TestScript, _ bool, args []string) {
	file, err := capture.Create(ts.MkAbs(args[1]))
	ts.Check(err)
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tcp := capture.NewConversation(netip.MustParseAddrPort("192.0.2.1:50000"), netip.MustParseAddrPort("192.0.2.2:25565"), file.WriteSegment)
	ts.Check(tcp.Open(at))
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		packet, err := hex.DecodeString(strings.Join(words[1:], ""))
		ts.Check(err)
		sender := map[string]capture.Side{"C": capture.Client, "S": capture.Server}[words[0]]
		ts.Check(tcp.Send(sender, at, append(binary.AppendUvarint(nil, uint64(len(packet))), packet...)))
	}
	ts.Check(tcp.Close(capture.Client, at))
	ts.Check(file.Close())
}
