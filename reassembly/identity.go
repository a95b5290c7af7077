package reassembly

import (
	"net/netip"
	"slices"

	"github.com/mcdump/mcdump/capture"
)

// This file decides which connection a segment belongs to, where its addresses do not settle that.

const (
	// window is how far a sequence number may stray before it must belong to another connection.
	window = 1 << 27
	// established is how many segments of data show that a repeated SYN is more than a late copy.
	established = 4
	// natReach is how many of the latest connections a new one is compared with.
	natReach = 4
)

// A claim is how a segment bears on the connection that has its addresses.
type claim uint8

const (
	belongs claim = iota
	ignored
	replaces
	// confirms says that it completes the opening in conn.reopening, which then replaces the connection.
	confirms
)

func isSYN(s *capture.Segment) bool { return s.Flags&(capture.SYN|capture.ACK) == capture.SYN }

func (c *conn) claimOf(s *capture.Segment) claim {
	h := &c.halves[c.sideOf(s)]
	other := &c.halves[c.sideOf(s).other()]
	switch {
	case c.translation != nil:
		return replaces // only a SYN gets this far, and may or may not be translated again
	case s.Flags&capture.RST != 0:
		return belongs
	case isSYN(s):
		return c.claimOfSYN(s, h)
	case len(c.reopening) > 0 && s.Flags&capture.SYN != 0 && s.Ack == c.reopening[0].Seq+1:
		c.reopening = append(c.reopening[:1], *s)
		return ignored
	case len(c.reopening) > 0 && s.Src == c.reopening[0].Src && s.Seq == c.reopening[0].Seq+1 &&
		len(s.Payload)+s.Snapped > 0:
		return confirms
	case s.Flags&capture.SYN != 0:
		if !other.anchored || other.first() == s.Ack || !c.settled && !other.strays(s.Ack) {
			return belongs
		}
		return replaces // its SYN was missed
	case c.isStraggler(s, h):
		return ignored
	case len(s.Payload) == 0 || c.unwanted && !c.closed || !h.anchored:
		return belongs
	}
	offset := h.offset(s.Seq)
	beforeStart := offset < h.start-1 && (c.closed || c.Began[c.sideOf(s)])
	afterEnd := c.closed && offset+int64(len(s.Payload)) > h.next
	if !h.isOtherStart(s.Seq) && (beforeStart || afterEnd || h.strays(s.Seq)) {
		return replaces
	}
	return belongs
}

// A past is the sequence numbers that one end used in the connection before, on the same ports.
type past struct {
	sender      netip.AddrPort
	first, size uint32
}

func (c *conn) asPast() *[2]past {
	var pasts [2]past
	for side, h := range c.halves {
		pasts[side] = past{c.Ends[side], h.first(), uint32(min(h.next-h.start, window))}
	}
	return &pasts
}

// isStraggler reports whether a segment repeats the connection before, and is not about where this one is.
func (c *conn) isStraggler(s *capture.Segment, h *half) bool {
	const near = 1 << 16
	if c.before == nil || !h.anchored || h.offset(s.Seq) >= h.start && h.offset(s.Seq) <= h.sent+near {
		return false
	}
	return slices.ContainsFunc(c.before[:], func(p past) bool { return p.sender == s.Src && s.Seq-p.first <= p.size+1 })
}

// claimOfSYN lets a connection that carries data be replaced only by one that does too.
func (c *conn) claimOfSYN(s *capture.Segment, h *half) claim {
	switch same := h.anchored && h.first() == s.Seq+1; {
	case c.closed || c.ending.Cause != CaptureEnded && (c.settled || !same && c.Began[c.sideOf(s)]):
		return replaces
	case same && c.carried < established || !c.settled && !c.Began[c.sideOf(s)] && !h.strays(s.Seq):
		return belongs
	case c.carried == 0 || c.unwanted:
		return replaces
	}
	c.reopening = []capture.Segment{*s}
	c.reopening[0].Payload = nil
	return ignored
}

// A fingerprint is what address translation leaves of a segment.
type fingerprint struct {
	seq   uint32
	flags capture.Flags
	// ack is apart from seq, since one load of both stalls the CPU until all earlier stores are done.
	ack  uint32
	size int
}

func fingerprintOf(s *capture.Segment) fingerprint {
	return fingerprint{s.Seq, s.Flags, s.Ack, len(s.Payload)}
}

// A translation maps a server's address behind NAT, as Docker sets up, to the one first seen.
type translation struct{ from, to netip.AddrPort }

func (t *translation) apply(s capture.Segment) *capture.Segment {
	if s.Src == t.from {
		s.Src = t.to
	} else {
		s.Dst = t.to
	}
	return &s
}

// translationOf tells whether a segment has just been seen with another address for the server.
func (a *Assembler) translationOf(s *capture.Segment) *translation {
	client, server := s.Src, s.Dst
	if !isSYN(s) && client.Port() < server.Port() {
		client, server = server, client
	}
	for _, q := range [...]*queue{&a.silent, &a.open} {
		for c, n := q.newest, 0; c != nil && n < natReach; c, n = c.older, n+1 {
			if c.translation == nil && c.latest == fingerprintOf(s) && (c.Ends[0] == client || c.Ends[1] == client) {
				return &translation{server, c.Ends[c.sideOf(&capture.Segment{Src: client}).other()]}
			}
		}
	}
	return nil
}
