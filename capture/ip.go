package capture

import (
	"encoding/binary"
	"net/netip"
)

const (
	ipv4Header = 20
	ipv6Header = 40

	// These share a field of the IPv4 header.
	moreFragments  = 0x2000
	fragmentOffset = 0x1fff
)

func protocolLayer(protocol byte) layer {
	switch protocol {
	case ipTCP:
		return tcpLayer
	case ipUDP:
		return udpLayer
	case ipIPv4, ipIPv6:
		return ipLayer
	case ipGRE:
		return greLayer
	case ipEtherIP:
		return etherIPLayer
	case ipMPLS:
		return mplsLayer
	case ipHopByHop, ipRouting, ipDestination:
		return extensionLayer
	case ipFragment:
		return fragmentLayer
	case ipAuthentication:
		return authenticationLayer
	default:
		return noLayer
	}
}

func (d *dissector) ip(b []byte) (layer, []byte) {
	switch {
	case len(b) >= ipv4Header && b[0]>>4 == 4:
		return d.ipv4(b)
	case len(b) >= ipv6Header && b[0]>>4 == 6:
		d.src = netip.AddrFrom16([16]byte(b[8:]))
		d.dst = netip.AddrFrom16([16]byte(b[24:]))
		return protocolLayer(b[6]), d.limit(b[ipv6Header:], int(binary.BigEndian.Uint16(b[4:])))
	default:
		return noLayer, nil
	}
}

func (d *dissector) ipv4(b []byte) (layer, []byte) {
	size := int(b[0]&0xf) * 4
	packet := d.limit(b, int(binary.BigEndian.Uint16(b[2:])))
	if size < ipv4Header || size > len(packet) {
		return noLayer, nil
	}
	d.src = netip.AddrFrom4([4]byte(b[12:]))
	d.dst = netip.AddrFrom4([4]byte(b[16:]))
	place := binary.BigEndian.Uint16(b[6:])
	if place&(moreFragments|fragmentOffset) == 0 {
		return protocolLayer(b[9]), packet[size:]
	}
	return d.defragment(fragment{
		id:     uint32(b[9])<<16 | uint32(binary.BigEndian.Uint16(b[4:])),
		next:   protocolLayer(b[9]),
		offset: int(place&fragmentOffset) * 8,
		last:   place&moreFragments == 0,
		data:   packet[size:],
	})
}

// limit applies a length from an IP header, which takes off the link's padding and shows
// what the snap length cut. A length of 0 means all that was sent: the network card was
// yet to split the segment, or it is too long for the field (BIG TCP, jumbograms).
func (d *dissector) limit(b []byte, length int) []byte {
	if length == 0 {
		return b
	}
	d.missing = max(length-len(b), 0)
	return b[:length-d.missing]
}

// extension passes over a header that starts with the next protocol and a count of the
// units that follow its fixed part.
func extension(b []byte, unit int) (layer, []byte) {
	const fixed = 8
	if len(b) < fixed {
		return noLayer, nil
	}
	return after(b, fixed+unit*int(b[1]), protocolLayer(b[0]))
}

func (d *dissector) ipv6Fragment(b []byte) (layer, []byte) {
	const size = 8
	if len(b) < size {
		return noLayer, nil
	}
	place := binary.BigEndian.Uint16(b[2:])
	return d.defragment(fragment{
		id:     binary.BigEndian.Uint32(b[4:]),
		next:   protocolLayer(b[0]),
		offset: int(place &^ 7),
		last:   place&1 == 0,
		data:   b[size:],
	})
}
