package analysis

import (
	"time"

	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/meaning"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A RecordType says which parts of a Record are in use.
type RecordType uint8

// The types of Record. Those after CloseRecord are for analyzers alone.
const (
	OpenRecord RecordType = iota
	PacketRecord
	NoticeRecord
	CloseRecord
	// BurstRecord sums the packets that one segment completed in one state, needed or not, and comes before those
	// that are. Its Packet has only their Context.
	BurstRecord
	// SegmentRecord is a TCP segment, with or without data, as it was captured. On a Minecraft port they come from
	// a connection's first data, without a Conn until it opens. Elsewhere they come once it has opened.
	SegmentRecord
	// StrangerRecord is the end of a Flow on a Minecraft port that never got a Conn.
	StrangerRecord
	// ClockRecord comes about once a second of capture time, also while a live capture is idle.
	ClockRecord
	// EndRecord is the last, and has the time of the capture's end.
	EndRecord

	recordTypes
)

// A Record is one event of a capture. It is reused, so copy what must outlast the call that gave it.
type Record struct {
	Type RecordType
	capture.Stamp
	// Elapsed is the time since the capture's first segment.
	Elapsed time.Duration
	// Conn is nil for a record that is about no Minecraft connection, and Flow for one about no TCP connection.
	Conn *Conn
	Flow *Flow
	// Player is the name that the connection logged in with, once that is known.
	Player string

	// Packet is empty, with an empty Table, in the records of other types.
	Packet protocol.Packet
	// View names the packet's values, under Options.Names: View.Name("item", id) gives an entry of a registry,
	// and View.AppendName(dst, parent, value) what a field stands for.
	View meaning.View
	// Selected tells an analyzer whether the packet passes the run's Selector.
	Selected bool
	// Burst is for analyzers, in a BurstRecord and its packets. Index is a packet's place in it.
	Burst *Burst
	Index int
	// Fault says what is wrong with a packet, under Options.Verify or Needs.Faults: its Err, an error in its
	// payload or chunk data, or a size that the game refuses.
	Fault *codec.Error

	Notice finding.Finding
	// Ending is that of a CloseRecord or a StrangerRecord.
	Ending   Ending
	Segment  *Segment
	Stranger Stranger

	decoder *protocol.Decoder
	// subject is that of a packet's event.
	subject *subject
	// headerOnly says that the decoder has yet to see the packet.
	headerOnly bool
}

// A Burst is packets that follow one another in one direction, and arrived at once.
type Burst struct {
	Frames        []byte
	All, Selected Tally
}

// A Tally counts packets.
type Tally struct {
	Count int64
	// WireSize counts the frames as sent, and Size the packets once inflated.
	WireSize, Size int64
}

// Add adds another tally.
func (t *Tally) Add(other Tally) {
	t.Count += other.Count
	t.WireSize += other.WireSize
	t.Size += other.Size
}

// noTable is the Table of a record that is not a packet.
var noTable = &codec.Table{Version: &layout.Version{}}

// Decode reads a packet's fields, under Options.Lazy or for an analyzer that needs only its Header.
// It does nothing for a record of another type.
func (r *Record) Decode() {
	if r.Type != PacketRecord || r.decoder == nil {
		return
	}
	if r.headerOnly {
		r.headerOnly = false
		r.decoder.Identify(&r.Packet, r.Packet.Frame)
	}
	r.decoder.Decode(&r.Packet)
}

// Borrow makes r the record of a packet that a decoder has just identified outside any run,
// so that a filter can be put to it. The rest of r is the caller's to fill in.
func (r *Record) Borrow(packet *protocol.Packet, decoder *protocol.Decoder) {
	r.Type = PacketRecord
	r.Packet = *packet
	r.View = meaning.ViewOf(packet)
	r.decoder = decoder
}
