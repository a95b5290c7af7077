package explain

import (
	"slices"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/wire"
)

// lastPackets of each direction are shown, with their fields if the frame is at most keptFrame bytes.
const lastPackets, keptFrame = 4, 2 << 10

// recent remembers the last packets of one direction. It copies whole bursts, and splits them only for a report.
type recent struct {
	slots []Packet
	// frames holds up to keptFrame bytes for each slot. If it is empty, the slot is one larger packet.
	// It is apart so that adding only writes to a slot, which may be in another core's cache.
	frames [][]byte
	// next is the oldest slot, once all are in use.
	next int
}

// add takes frames in the context of a record.
func (m *recent) add(r *analysis.Record, frames []byte, a *Analyzer) {
	if len(frames) <= keptFrame || r.Packet.Framing != protocol.Framed {
		m.addSlot(r, frames, a)
		return
	}
	var last [lastPackets][]byte
	count := 0
	for ; len(frames) > 0; count++ {
		length, prefix := wire.VarInt(frames)
		size := min(prefix+int(length), len(frames))
		last[count%lastPackets], frames = frames[:size], frames[size:]
	}
	for i := max(count-lastPackets, 0); i < count; i++ {
		m.addSlot(r, last[i%lastPackets], a)
	}
}

func (m *recent) addSlot(r *analysis.Record, frames []byte, a *Analyzer) {
	if len(m.slots) < lastPackets {
		m.slots = append(m.slots, Packet{})
		m.frames = append(m.frames, nil)
	}
	slot, kept := &m.slots[m.next], &m.frames[m.next]
	m.next = (m.next + 1) % lastPackets
	a.order++
	slot.Stamp = r.Stamp
	slot.Elapsed = r.Elapsed
	slot.order = a.order
	slot.Context = r.Packet.Context
	*kept = (*kept)[:0]
	if len(frames) <= keptFrame {
		*kept = append(*kept, frames...)
		return
	}
	p := protocol.Packet{Context: slot.Context}
	a.diagnoser.decoder.Identify(&p, frames)
	slot.ID = p.ID
	slot.Def = p.Def
	slot.Size = p.Size
}

// endWith makes a packet the last. Its burst is the latest that was added, unless isNew.
func (m *recent) endWith(r *analysis.Record, isNew bool, a *Analyzer) {
	burst, frame := r.Burst.Frames, r.Packet.Frame
	through := burst[:cap(burst)-cap(frame)+len(frame)]
	if !isNew {
		if len(through) == len(burst) {
			return
		}
		for i := range m.slots {
			if slot := &m.slots[i]; slot.Stamp == r.Stamp && slot.Table == r.Packet.Table {
				*slot, m.frames[i] = Packet{}, nil
			}
		}
	}
	m.add(r, through, a)
}

// packets returns copies of the last packets, in order.
func (m *recent) packets(decoder *protocol.Decoder) []*Packet {
	var last [lastPackets]Packet
	count := 0
	for i := range m.slots {
		place := (m.next + i) % len(m.slots)
		slot, frames := m.slots[place], m.frames[place]
		if slot.Table != nil && len(frames) == 0 {
			last[count%lastPackets] = slot
			count++
		}
		p := protocol.Packet{Context: slot.Context}
		for rest := frames; len(rest) > 0; count++ {
			var ok bool
			rest, ok = decoder.Identify(&p, rest)
			if !ok {
				break
			}
			slot.ID = p.ID
			slot.Def = p.Def
			slot.Size = p.Size
			slot.frame = p.Frame
			last[count%lastPackets] = slot
		}
	}
	var packets []*Packet
	for i := max(count-lastPackets, 0); i < count; i++ {
		packet := last[i%lastPackets]
		packet.frame = slices.Clone(packet.frame)
		packets = append(packets, &packet)
	}
	return packets
}
