package protocol_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol"
)

func TestCapturedPacketsEncodeAndFrameAgain(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/pcaps/*.pcap")
	var framer protocol.Framer
	var decoder protocol.Decoder
	count := 0
	for _, path := range paths {
		files, err := analysis.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer files.Close()
		for record, err := range analysis.Records(files.Input, analysis.Options{}) {
			if err != nil {
				t.Fatal(err)
			}
			p := &record.Packet
			if record.Type != analysis.PacketRecord || p.Err != nil || p.Framing != protocol.Framed {
				continue
			}
			data, err := protocol.AppendPacket(nil, p.Def, p.Fields.CopyFields())
			if err != nil || !bytes.Equal(data, p.Data) {
				t.Fatalf("%s: %s was %x, is %x, %v", path, p.Name(), p.Data, data, err)
			}
			threshold := []int{protocol.NoCompression, 0, 64}[count%3]
			frame, err := framer.Append(nil, data, threshold)
			back := protocol.Packet{Context: protocol.Context{Table: p.Table, Compressed: threshold >= 0}}
			if rest, ok := decoder.Identify(&back, frame); err != nil || !ok || len(rest) > 0 || !bytes.Equal(back.Data, data) {
				t.Fatalf("%s: %x became the frame %x, %v", path, data, frame, err)
			}
			count++
		}
	}
	if count < 100 {
		t.Errorf("only %d packets were checked", count)
	}
}
