package analysis

import (
	"net/netip"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/finding"
)

// Options say how to decode an Input, and what to keep. The zero value keeps everything.
type Options struct {
	protocol.Config
	// Ports, if any, are the only server ports looked at. Minecraft is expected on them.
	Ports []uint16
	// Hosts, if any, are networks in one of which a connection must have an end.
	Hosts []netip.Prefix
	// Conns and Players, if any, select connections by ID and by name, in any letter case.
	Conns   []int
	Players []string
	// NewSelector, if set, makes one Selector for each worker.
	NewSelector func() Selector
	// Limit, if positive, ends the run after that many selected packets.
	Limit int64
	// Lazy leaves a packet's fields unread until Record.Decode is called.
	Lazy bool
	// Names fills in Record.View. The packets that names depend on are then decoded, selected or not.
	Names bool
	// Verify fills in Record.Fault for the selected packets, and counts those in the Summary.
	Verify bool
	// Wordy says that the workers write about three times as much of a packet as its JSON, as render.NewHex does.
	// They then get smaller batches, to keep their output within the usual memory.
	Wordy bool
	// Analyzers see the selected connections, with all their packets.
	Analyzers []Analyzer
}

// A Selector chooses among packets. Other records are not put to it.
type Selector interface {
	// Header sees a packet whose fields have not been read. If it rules the packet out, they never are.
	Header(*Record) bool
	// Fields sees what Header let through, and calls Record.Decode if it needs to.
	Fields(*Record) bool
}

// A Summary counts what a run met.
type Summary struct {
	// Segments and Streams count all TCP segments, and all TCP connections that carried data.
	Segments, Streams int64
	// Conns counts the Minecraft connections, and SelectedConns those that Options chose.
	Conns, SelectedConns int
	// Packets counts those selected, Errors those of them that are bad, and Hidden the rest.
	Packets, Errors, Hidden int64
	// Findings counts the notices and the Errors, by kind.
	Findings map[finding.Kind]int
}

// add takes a reader's counts.
func (s *Summary) add(other *Summary) {
	s.Packets += other.Packets
	s.Errors += other.Errors
	s.Hidden += other.Hidden
	s.SelectedConns += other.SelectedConns
	for kind, count := range other.Findings {
		s.Findings[kind] += count
	}
}
