package reassembly

import (
	"bytes"
	"net/netip"

	"github.com/mcdump/mcdump/capture"
)

type conn struct {
	Info
	assembler    *Assembler
	older, newer *conn
	stream       Stream
	halves       [2]half
	held         int
	// active and deadline are on the assembler's clock. A deadline of 0 is none.
	active, deadline int64
	last             capture.Stamp
	ending           Ending
	// resetAt is when the last reset, or data after one, was seen.
	resetAt          int64
	unwanted, closed bool
}

// A half is what one side sent. Offsets count from the first byte known.
type half struct {
	// anchored says that base, the sequence number of offset 0, is known; seen, that the side sent a segment.
	anchored, seen, finished bool
	base                     uint32
	next                     int64
	// acked is the furthest that the receiver has acknowledged, and passedAt when that went past next.
	acked, passedAt int64
	// completed is the latest record among those delivered.
	completed capture.Stamp
	waiting   heap[*piece]
}

// A piece is a segment's payload, with the offset of the other half that it acknowledges.
type piece struct {
	data    []byte
	snapped int
	fin     bool
	ack     int64
	at      capture.Stamp
	arrived int64
}

// pieceOverhead is what holding a piece costs beside its data.
const pieceOverhead = 112

func (h *half) offset(seq uint32) int64 { return h.next + int64(int32(seq-h.base-uint32(h.next))) }

func (h *half) strays(seq uint32) bool {
	distance := h.offset(seq) - h.next
	return h.anchored && (distance > window || distance < -window)
}

// lacks reports whether an acknowledgement covers bytes not yet delivered. A last byte may be a FIN.
func (h *half) lacks(ack int64) bool {
	return h.seen && !h.finished && ack > h.next && (ack > h.next+1 || len(h.waiting) > 0)
}

func (c *conn) joins(a, b netip.AddrPort) bool {
	return c.Ends[0] == a && c.Ends[1] == b || c.Ends[0] == b && c.Ends[1] == a
}

func (c *conn) sideOf(s *capture.Segment) Side {
	if s.Src == c.Ends[0] {
		return 0
	}
	return 1
}

// isReplacedBy reports whether a segment belongs to a later connection on the same ports.
func (c *conn) isReplacedBy(s *capture.Segment) bool {
	h := &c.halves[c.sideOf(s)]
	switch {
	case s.Flags&capture.RST != 0:
		return false
	case s.Flags&capture.SYN == 0:
		return len(s.Payload) > 0 && (!c.unwanted || c.closed) && h.strays(s.Seq)
	case h.anchored && h.base != s.Seq+1:
		return h.seen
	}
	// The same SYN again is a copy, unless the first connection has been and gone.
	return s.Flags&capture.ACK == 0 && (c.closed || c.ending.Cause != CaptureEnded) && h.next > 0
}

func (c *conn) add(s *capture.Segment) {
	side := c.sideOf(s)
	h, other := &c.halves[side], &c.halves[side.Other()]
	if s.Flags&capture.RST != 0 {
		if c.unwanted || !h.strays(s.Seq) {
			c.reset(side, s.Stamp)
		}
		return
	}
	seq, fin := s.Seq, s.Flags&capture.FIN != 0
	if s.Flags&capture.SYN != 0 {
		seq++
		c.Began[side], h.anchored, h.base = true, true, seq
	}
	if !h.anchored {
		h.anchored, h.base = true, seq
	}
	h.seen = true
	if fin && c.ending.Cause == CaptureEnded {
		c.ending = Ending{Finished, side, s.Stamp}
	}
	if c.unwanted {
		h.next, h.finished = h.offset(seq), h.finished || fin
		c.review()
		return
	}
	p := piece{data: s.Payload, snapped: s.Snapped, fin: fin, at: s.Stamp, arrived: c.assembler.clock}
	offset := h.offset(seq)
	if s.Flags&capture.ACK != 0 {
		p.ack = c.acknowledge(other, s.Ack, c.Began[side] && offset == 0)
	}
	size := int64(len(p.data) + p.snapped)
	switch {
	case h.finished || !fin && (size == 0 || offset+size <= h.next):
	case offset <= h.next && len(h.waiting) == 0 && !other.lacks(p.ack):
		c.deliver(side, offset, &p)
	default:
		held := p
		held.data = bytes.Clone(p.data)
		h.waiting.push(offset, &held)
		c.charge(len(p.data) + pieceOverhead)
	}
	if c.held > 0 || h.finished || other.acked > other.next {
		c.review()
	}
}

// acknowledge notes an acknowledgement of h, and returns it as an offset.
func (c *conn) acknowledge(h *half, ack uint32, opening bool) int64 {
	if !h.anchored && opening {
		h.anchored, h.base = true, ack
	}
	if !h.anchored || h.strays(ack) {
		return 0
	}
	offset := h.offset(ack)
	if offset > h.acked {
		if !h.lacks(h.acked) {
			h.passedAt = c.assembler.clock
		}
		h.acked = offset
	}
	return offset
}

func (c *conn) reset(by Side, at capture.Stamp) {
	if c.ending.Cause == CaptureEnded {
		c.ending = Ending{Reset, by, at}
	}
	c.resetAt = max(c.assembler.clock, 1)
	c.review()
}

func (c *conn) charge(bytes int) {
	c.held += bytes
	c.assembler.held += bytes
}

func (c *conn) consumer() Stream {
	if c.stream == nil {
		c.stream = c.assembler.newStream(c.Info)
	}
	return c.stream
}

// deliver passes on what is new in a piece that starts at or before the next offset.
func (c *conn) deliver(side Side, offset int64, p *piece) {
	h := &c.halves[side]
	end := offset + int64(len(p.data))
	if h.finished || end+int64(p.snapped) < h.next {
		return
	}
	if p.at.Record >= h.completed.Record {
		h.completed = p.at
	}
	if end > h.next {
		data := p.data[h.next-offset:]
		h.next = end
		if c.resetAt != 0 {
			c.resetAt = c.assembler.clock
		}
		c.unwanted = c.unwanted || !c.consumer().Data(side, data, h.completed)
	}
	c.skip(side, end+int64(p.snapped), true, p.at)
	h.finished = p.fin
}

// skip gives up the bytes before an offset.
func (c *conn) skip(side Side, to int64, snapped bool, at capture.Stamp) {
	h := &c.halves[side]
	if size := to - h.next; size > 0 {
		if h.next = to; !c.unwanted {
			c.consumer().Gap(side, int(size), snapped, at)
		}
	}
}

func (c *conn) close(cause Cause) {
	if c.closed {
		return
	}
	c.flush()
	c.closed, c.deadline, c.active = true, 0, c.assembler.clock
	c.assembler.open.remove(c)
	c.assembler.closed.add(c)
	if c.ending.Cause == CaptureEnded {
		c.ending.Cause = cause
	}
	if c.ending.At = c.last; c.stream != nil {
		c.stream.Close(c.ending)
		c.stream = nil
	}
}
