package analysis

import "github.com/mcdump/mcdump/protocol"

// Borrow makes r the record of a packet that a decoder has just identified outside any run,
// so that a filter can be put to it. The rest of r is the caller's to fill in.
func (r *Record) Borrow(packet *protocol.Packet, decoder *protocol.Decoder) {
	r.Type, r.Packet, r.decoder = PacketRecord, *packet, decoder
}
