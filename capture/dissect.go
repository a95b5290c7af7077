package capture

import "net/netip"

// A layer is a kind of header.
type layer uint8

const (
	noLayer          layer = iota // nothing that can hold TCP
	unsupportedLayer              // a link type that cannot be read

	ethernetLayer
	taggedLayer // two bytes and an EtherType: a VLAN tag, or Cisco's HDLC
	cookedLayer
	cooked2Layer
	loopbackLayer
	snapLayer
	fddiLayer
	pppLayer
	pppoeLayer
	nflogLayer
	bigNFLOGLayer
	pflogLayer
	pktapLayer
	ppiLayer
	radiotapLayer
	prismLayer
	wifiLayer

	ipLayer
	extensionLayer
	fragmentLayer
	authenticationLayer
	tcpLayer
	udpLayer

	greLayer
	erspan2Layer
	erspan3Layer
	etherIPLayer
	vxlanLayer
	geneveLayer
	gtpLayer
	mplsLayer
	tzspLayer
)

const (
	ethernetHeader = 14
	tcpHeader      = 20
	// maxLayers stops a packet that is all tunnels.
	maxLayers = 64
)

// A dissector numbers records and finds the TCP segments in them.
type dissector struct {
	last Stamp
	// missing counts the bytes that were cut off the end of the layer being read.
	missing int
	// src and dst are from the innermost IP header so far.
	src, dst netip.Addr
	// subframes is the rest of a record that holds several packets.
	subframes []byte
	// rebuilt is set if the last record alone does not give the last segment, or gives several.
	rebuilt bool

	fragments defragmenter
	losses    []tally
}

// dissect reports whether r holds or completes a segment, and fills in s if so.
func (d *dissector) dissect(r *record, s *Segment) bool {
	d.last = Stamp{UnixNano: r.unixNano, Record: d.last.Record + 1}
	d.missing = max(r.length-len(r.data), 0)
	d.rebuilt = false
	s.Comment = r.comment
	at, b := r.link.first, r.data
	switch {
	case at == unsupportedLayer:
		d.lose(loss{kind: KindUnsupportedLink, link: r.link.kind}, d.last.Record)
		return false
	case at != ethernetLayer:
	case isDisguisedWifi(b):
		at, b = snapLayer, b[wifiHeader(b):]
	default:
		at, b = etherTyped(b, ethernetHeader, 12)
	}
	return at == ipLayer && d.usualTCP(b, s) || d.descend(at, b, s)
}

// descend takes off one header after another, down to TCP's.
func (d *dissector) descend(at layer, b []byte, s *Segment) bool {
	for range maxLayers {
		switch at {
		case tcpLayer:
			return d.tcp(b, s)
		case noLayer, unsupportedLayer:
			return false
		case ipLayer:
			at, b = d.ip(b)
		default:
			at, b = d.unwrap(at, b)
		}
	}
	return false
}

// unwrap takes off one of the less usual headers.
func (d *dissector) unwrap(at layer, b []byte) (layer, []byte) {
	switch at {
	case ethernetLayer:
		return etherTyped(b, ethernetHeader, 12)
	case taggedLayer:
		return etherTyped(b, 4, 2)
	case cookedLayer:
		return etherTyped(b, 16, 14)
	case cooked2Layer:
		return etherTyped(b, 20, 0)
	case loopbackLayer:
		return loopback(b)
	case snapLayer:
		return snap(b)
	case fddiLayer:
		return after(b, 13, snapLayer)
	case pppLayer:
		return ppp(b)
	case pppoeLayer:
		return after(b, 6, pppLayer)
	case nflogLayer, bigNFLOGLayer:
		return nflog(b, byteOrder{big: at == bigNFLOGLayer})
	case pflogLayer:
		return pflog(b)
	case pktapLayer:
		return wrapped(b, 0, 8)
	case ppiLayer:
		return wrapped(b, 2, 4)
	case radiotapLayer:
		return d.radiotap(b)
	case prismLayer:
		return after(b, 144, wifiLayer)
	case wifiLayer:
		return d.wifi(b, false)
	case extensionLayer:
		return extension(b, 8)
	case authenticationLayer:
		return extension(b, 4)
	case fragmentLayer:
		return d.ipv6Fragment(b)
	case udpLayer:
		return after(b, udpHeader, udpTunnel(b))
	case greLayer:
		return gre(b)
	case erspan2Layer, vxlanLayer:
		return after(b, 8, ethernetLayer)
	case erspan3Layer:
		return erspan3(b)
	case etherIPLayer:
		return after(b, 2, ethernetLayer)
	case geneveLayer:
		return geneve(b)
	case gtpLayer:
		return gtp(b)
	case mplsLayer:
		return mpls(b)
	case tzspLayer:
		return tzsp(b)
	default:
		return noLayer, nil
	}
}
