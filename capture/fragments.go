package capture

import (
	"bytes"
	"net/netip"
	"time"
)

// gopacket's defragmenters have no bound on memory, and know nothing of snap lengths or of
// fragments that were captured twice.
const (
	maxDatagram      = 1<<16 - 1
	maxDatagrams     = 4096
	maxFragmentBytes = 16 << 20
	fragmentLifetime = int64(30 * time.Second) // as in Linux
	// fragmentUnit is what offsets are counted in.
	fragmentUnit = 8
)

type fragment struct {
	id     uint32
	next   layer
	offset int
	last   bool
	data   []byte
}

type datagramKey struct {
	src, dst netip.Addr
	id       uint32
}

// A datagram is an IP packet that is being put together. It is kept once it is whole, so that
// a second copy of a fragment is not taken for the start of another.
type datagram struct {
	key   datagramKey
	first Stamp
	next  layer
	data  []byte
	size  int // 0 until the last fragment is seen
	// captured is where the first byte that the snap length cut off would be.
	captured int
	seen     [(maxDatagram + 1) / fragmentUnit / 64]uint64
	units    int // the bits set in seen
}

type defragmenter struct {
	byKey  map[datagramKey]*datagram
	oldest []*datagram // in order of arrival
	bytes  int
}

// defragment takes in a fragment, and returns the datagram's payload if that is now whole.
func (d *dissector) defragment(part fragment) (layer, []byte) {
	end := part.offset + len(part.data) + d.missing
	if part.offset == 0 && part.last {
		return part.next, part.data
	}
	if part.next == noLayer || end > maxDatagram || !part.last && end%fragmentUnit != 0 {
		return noLayer, nil
	}
	held := &d.fragments
	for len(held.oldest) >= maxDatagrams || held.bytes > maxFragmentBytes ||
		len(held.oldest) > 0 && d.last.UnixNano-held.oldest[0].first.UnixNano > fragmentLifetime {
		d.dropOldestDatagram()
	}
	key := datagramKey{d.src, d.dst, part.id}
	whole := held.byKey[key]
	if whole == nil || whole.contradicts(part, end) {
		whole = &datagram{key: key, first: d.last, next: part.next, captured: maxDatagram}
		if held.byKey == nil {
			held.byKey = make(map[datagramKey]*datagram)
		}
		held.byKey[key] = whole
		held.oldest = append(held.oldest, whole)
	}
	if whole.complete() {
		return noLayer, nil
	}
	held.bytes -= cap(whole.data)
	whole.add(part, end)
	held.bytes += cap(whole.data)
	if !whole.complete() {
		return noLayer, nil
	}
	d.missing, d.rebuilt = max(whole.size-whole.captured, 0), true
	return whole.next, whole.data[:whole.size-d.missing]
}

func (d *dissector) dropOldestDatagram() {
	held := &d.fragments
	dropped := held.oldest[0]
	held.oldest[0] = nil
	held.oldest = held.oldest[1:]
	held.bytes -= cap(dropped.data)
	if held.byKey[dropped.key] == dropped {
		delete(held.byKey, dropped.key)
	}
	// UDP is a loss only if it is known to be a tunnel.
	if !dropped.complete() && (dropped.next != udpLayer || udpTunnel(dropped.data) != noLayer) {
		d.lose(loss{kind: KindIncompleteFragments}, dropped.first.Record)
	}
}

func (g *datagram) has(unit int) bool { return g.seen[unit/64]&(1<<(unit%64)) != 0 }

func (g *datagram) complete() bool {
	return g.size != 0 && g.units == (g.size+fragmentUnit-1)/fragmentUnit
}

// contradicts reports whether a fragment must be of another datagram with the same ID.
func (g *datagram) contradicts(part fragment, end int) bool {
	if g.size != 0 && (end > g.size || part.last && end != g.size) || part.last && end < len(g.data) {
		return true
	}
	known := min(part.offset+len(part.data), len(g.data), g.captured)
	for at := part.offset; at < known; at += fragmentUnit {
		to := min(at+fragmentUnit, known)
		if g.has(at/fragmentUnit) && !bytes.Equal(g.data[at:to], part.data[at-part.offset:to-part.offset]) {
			return true
		}
	}
	return false
}

func (g *datagram) add(part fragment, end int) {
	if end > len(g.data) {
		g.data = append(g.data, make([]byte, end-len(g.data))...)
	}
	if copied := part.offset + copy(g.data[part.offset:], part.data); copied < end {
		g.captured = min(g.captured, copied)
	}
	if part.offset == 0 {
		g.next = part.next
	}
	if part.last {
		g.size = end
	}
	for unit := part.offset / fragmentUnit; unit*fragmentUnit < end; unit++ {
		if !g.has(unit) {
			g.seen[unit/64] |= 1 << (unit % 64)
			g.units++
		}
	}
}
