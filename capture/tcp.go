package capture

import (
	"encoding/binary"
	"net/netip"
)

// A tcpStart is all that is needed of a TCP header: up to the end of its window.
type tcpStart [16]byte

func (h *tcpStart) size() int { return int(h[12]>>4) * 4 }

func (h *tcpStart) describe(s *Segment, src, dst netip.Addr) {
	s.Src = netip.AddrPortFrom(src, binary.BigEndian.Uint16(h[:]))
	s.Dst = netip.AddrPortFrom(dst, binary.BigEndian.Uint16(h[2:]))
	s.Seq = binary.BigEndian.Uint32(h[4:])
	s.Ack = binary.BigEndian.Uint32(h[8:])
	s.Flags = Flags(h[13]) & (FIN | SYN | RST | PSH | ACK)
	s.ZeroWindow = binary.BigEndian.Uint16(h[14:]) == 0
}

func (d *dissector) tcp(b []byte, s *Segment) bool {
	// What follows the flags may be cut off.
	const throughFlags = 14
	if len(b) < throughFlags {
		if d.missing > 0 {
			d.lose(loss{kind: KindSnappedHeaders}, d.last.Record)
		}
		return false
	}
	header := tcpStart{15: 1} // a window that is cut off is not taken for 0
	copy(header[:], b)
	size := header.size()
	if size < tcpHeader || size > len(b)+d.missing {
		return false // the receiver discards it too
	}
	header.describe(s, d.src, d.dst)
	start := min(size, len(b))
	s.Stamp = d.last
	s.Payload = b[start:len(b):len(b)]
	s.Snapped = d.missing - (size - start)
	return true
}

// usualTCP is a short cut through descend for nearly every packet: a whole segment in IPv4, without IP's options.
// It reports false for any other.
func (d *dissector) usualTCP(b []byte, s *Segment) bool {
	const versionAndSize = 0x45
	if len(b) < ipv4Header+tcpHeader {
		return false
	}
	ip, header := (*[ipv4Header]byte)(b), (*tcpStart)(b[ipv4Header:])
	start, end := ipv4Header+header.size(), int(binary.BigEndian.Uint16(ip[2:]))
	isFragment := binary.BigEndian.Uint16(ip[6:])&(moreFragments|fragmentOffset) != 0
	if ip[0] != versionAndSize || ip[9] != ipTCP || isFragment ||
		start < ipv4Header+tcpHeader || start > end || end > len(b) {
		return false
	}
	header.describe(s, netip.AddrFrom4([4]byte(ip[12:])), netip.AddrFrom4([4]byte(ip[16:])))
	s.Stamp = d.last
	s.Payload = b[start:end:end]
	s.Snapped = 0
	return true
}
