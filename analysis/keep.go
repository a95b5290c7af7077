package analysis

import (
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/wire"
)

// A keeper decodes packets for the analyzers, each with a decoder of its own, so that they last until their turn.
type keeper struct {
	kept []*keptPacket
	used int
	// inflated holds the data of those that were deflated.
	inflated []byte
	// memory sums the largest packet that each decoder has read. Beyond maxMemory, none is used again.
	memory, maxMemory int
}

type keptPacket struct {
	packet  protocol.Packet
	decoder protocol.Decoder
	largest int
}

// keep decodes a packet that has been identified and inflated, and returns a copy that lasts.
func (k *keeper) keep(p *protocol.Packet) *protocol.Packet {
	if k.used == len(k.kept) {
		k.kept = append(k.kept, new(keptPacket))
	}
	kept := k.kept[k.used]
	k.used++
	k.memory += max(p.Size-kept.largest, 0)
	kept.largest = max(kept.largest, p.Size)
	if isDeflated(p) {
		// Earlier packets go on using the old room, so nothing is copied.
		if cap(k.inflated)-len(k.inflated) < len(p.Data) {
			k.inflated = make([]byte, 0, max(2*cap(k.inflated), len(p.Data)))
		}
		start := len(k.inflated)
		k.inflated = append(k.inflated, p.Data...)
		p.Data = k.inflated[start:]
	}
	kept.decoder.Decode(p)
	kept.packet = *p
	return &kept.packet
}

func isDeflated(p *protocol.Packet) bool {
	if !p.Compressed || p.Framing != protocol.Framed {
		return false
	}
	_, prefix := wire.VarInt(p.Frame)
	return p.Frame[prefix] != 0
}

func (k *keeper) reset() {
	k.used = 0
	k.inflated = k.inflated[:0]
	if k.memory > k.maxMemory {
		*k = keeper{maxMemory: k.maxMemory}
	}
}
