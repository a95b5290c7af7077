package capture

import (
	"encoding/binary"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const udpHeader = 8

// A gopacketLayer is a header that gopacket reads.
type gopacketLayer interface {
	DecodeFromBytes([]byte, gopacket.DecodeFeedback) error
}

// decodeRare has gopacket read a header. Its layers may panic on bad input, and its own
// parsers recover in the same way.
func decodeRare(header gopacketLayer, b []byte) (ok bool) {
	defer func() { _ = recover() }()
	return header.DecodeFromBytes(b[:len(b):len(b)], gopacket.NilDecodeFeedback) == nil
}

var udpTunnels = [...]struct {
	port uint16
	next layer
}{
	{4789, vxlanLayer},
	{8472, vxlanLayer}, // Linux's default, and flannel's
	{6081, geneveLayer},
	{6635, mplsLayer},
	{2152, gtpLayer},
	{37008, tzspLayer},
}

// udpTunnel tells a tunnel by the destination port of the UDP header at the start of b.
func udpTunnel(b []byte) layer {
	for _, tunnel := range udpTunnels {
		if len(b) >= udpHeader && binary.BigEndian.Uint16(b[2:]) == tunnel.port {
			return tunnel.next
		}
	}
	return noLayer
}

func (d *dissector) gre(b []byte) (layer, []byte) {
	header := &d.greHeader
	if !decodeRare(header, b) {
		return noLayer, nil
	}
	if header.Protocol == layers.EthernetTypeERSPAN && !header.SeqPresent {
		return ethernetLayer, header.Payload // ERSPAN type I has no header of its own
	}
	return etherTypeLayer(b[2:]), header.Payload
}

func erspan3(b []byte) (layer, []byte) {
	size := 12
	if len(b) >= size && b[11]&1 != 0 { // a header of the platform's own follows
		size += 8
	}
	return after(b, size, ethernetLayer)
}

// geneve passes over the options, for each of which gopacket would allocate.
func geneve(b []byte) (layer, []byte) {
	if len(b) == 0 {
		return noLayer, nil
	}
	return etherTyped(b, 8+4*int(b[0]&0x3f), 2)
}

func gtp(b []byte) (layer, []byte) {
	const userData = 0xff
	var header layers.GTPv1U
	if !decodeRare(&header, b) || header.MessageType != userData {
		return noLayer, nil
	}
	return ipLayer, header.Payload
}

// mpls reads one label. Nothing names what the last is followed by, so its first digit must tell.
func mpls(b []byte) (layer, []byte) {
	switch {
	case len(b) < 5:
		return noLayer, nil
	case b[2]&1 == 0:
		return mplsLayer, b[4:]
	case b[4]>>4 == 0: // a pseudowire's control word
		return after(b, 8, ethernetLayer)
	default:
		return ipLayer, b[4:]
	}
}

// tzsp reads the stream of MikroTik's packet sniffer.
func tzsp(b []byte) (layer, []byte) {
	const paddingTag, endTag, carriesEthernet = 0, 1, 1
	if len(b) < 4 || b[0] != 1 || binary.BigEndian.Uint16(b[2:]) != carriesEthernet {
		return noLayer, nil
	}
	for at := 4; at+1 < len(b); {
		switch b[at] {
		case endTag:
			return ethernetLayer, b[at+1:]
		case paddingTag:
			at++
		default:
			at += 2 + int(b[at+1])
		}
	}
	return noLayer, nil
}
