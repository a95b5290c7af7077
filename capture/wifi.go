package capture

import (
	"encoding/binary"

	"github.com/gopacket/gopacket/layers"
)

func (d *dissector) radiotap(b []byte) (layer, []byte) {
	var header layers.RadioTap
	// gopacket takes out the padding after the 802.11 header, so its payload is the one to use.
	if !decodeRare(&header, b) || len(header.RadioTapValues) == 0 {
		return noLayer, nil
	}
	flags, frame := header.RadioTapValues[0].Flags, header.Payload
	if flags.BadFCS() || len(frame) < 4 {
		return noLayer, nil
	}
	if flags.FCS() && d.missing > 0 {
		return wifiLayer, frame
	}
	// The payload ends with a checksum, which gopacket adds where there was none.
	return wifiLayer, frame[:len(frame)-4]
}

// wifi reads an 802.11 data frame. gopacket's Dot11 would take the last four bytes for a
// checksum, which most drivers leave out.
func (d *dissector) wifi(b []byte) (layer, []byte) {
	const qosBit, noDataBit, aggregateBit = 0x80, 0x40, 0x80
	size := 24
	if len(b) < size || layers.Dot11Type(b[0]>>2).MainType() != layers.Dot11TypeData || b[0]&noDataBit != 0 {
		return noLayer, nil
	}
	flags := layers.Dot11Flags(b[1])
	if flags.WEP() {
		d.lose(loss{kind: KindEncryptedLink}, d.last.Record)
		return noLayer, nil
	}
	if fragment := b[22] & 0xf; fragment != 0 || flags.MF() {
		return noLayer, nil
	}
	if flags.ToDS() && flags.FromDS() {
		size += 6
	}
	if b[0]&qosBit == 0 {
		return after(b, size, snapLayer)
	}
	qos := size
	size += 2
	if flags.Order() {
		size += 4
	}
	if len(b) < size || b[qos]&aggregateBit == 0 {
		return after(b, size, snapLayer)
	}
	d.subframes, d.rebuilt = b[size:], true
	return noLayer, nil
}

// nextSubframe reads the next packet of an aggregated frame (an A-MSDU).
func (d *dissector) nextSubframe(s *Segment) bool {
	const header = 14
	b := d.subframes
	d.subframes = nil
	if len(b) < header {
		return false
	}
	end := header + int(binary.BigEndian.Uint16(b[12:]))
	d.subframes = b[min(pad4(end), len(b)):]
	d.missing = max(end-len(b), 0)
	return d.descend(snapLayer, b[header:min(end, len(b))], s)
}
