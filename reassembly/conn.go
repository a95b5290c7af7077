package reassembly

import (
	"bytes"

	"github.com/mcdump/mcdump/capture"
)

type conn struct {
	Info
	assembler    *Assembler
	queue        *queue
	older, newer *conn
	stream       Stream
	halves       [2]half
	held         int
	// active and deadline are on the assembler's clock. A deadline of 0 is none.
	active, deadline int64
	last             capture.Stamp
	ending           Ending
	// resetAt is when the last reset, or data after one, was seen.
	resetAt int64
	// born is when the first segment was seen. Until the connection is settled, all its pieces wait.
	born                      int64
	settled, unwanted, closed bool
	// carried counts the segments with data, and latest is the last segment of any kind.
	carried int
	latest  fingerprint
	// reopening is a SYN, and perhaps its SYN-ACK, that would open another connection on these ports.
	reopening []capture.Segment
	before    *[2]past
	// translation is set if the connection is only another view of a tracked one.
	translation *translation
	// meters is made on first use.
	meters *[2]meter
}

func (c *conn) sideOf(s *capture.Segment) Side {
	if s.Src == c.Ends[0] {
		return 0
	}
	return 1
}

func (c *conn) add(s *capture.Segment) {
	if s.Flags&capture.SYN != 0 {
		c.synchronise(s)
	}
	side, now := c.sideOf(s), c.assembler.clock
	h, other := &c.halves[side], &c.halves[side.other()]
	if s.Flags&capture.RST != 0 {
		c.reset(side, s)
		return
	}
	seq := s.Seq + uint32(s.Flags&capture.SYN/capture.SYN)
	var p piece // filled in place, since a literal is built and then copied, which stalls the CPU
	p.data, p.snapped = s.Payload, s.Snapped
	p.fin = s.Flags&capture.FIN != 0
	p.acks, p.ack = s.Flags&capture.ACK != 0, s.Ack
	p.at.UnixNano, p.at.Record = s.UnixNano, s.Record
	p.arrived = now
	h.meet(seq)
	if h.strays(seq) && !c.unwanted {
		return // it has no data, or it would have replaced the connection
	}
	offset, size := h.offset(seq), int64(len(p.data)+p.snapped)
	h.seen = true
	if p.fin && c.ending.Cause == CaptureEnded {
		c.ending = Ending{Finished, side, s.Stamp}
	}
	if c.unwanted {
		h.next = offset + size
		h.finished = h.finished || p.fin
		c.review()
		return
	}
	if size > 0 {
		c.carried++
		if !c.settled && !c.Began[side] && offset < h.next {
			h.start = offset
			h.next = offset
			h.acked = offset
		}
	}
	h.sent = max(h.sent, offset+size)
	h.believe(now)
	if p.acks {
		if c.Began[side] && offset == h.start {
			other.meet(s.Ack)
		}
		other.acknowledge(s.Ack, size > 0, now)
	}
	switch {
	case h.finished || !p.fin && (size == 0 || offset+size <= h.next):
	case c.settled && offset <= h.next && len(h.waiting) == 0 && !other.holdsUp(&p):
		c.deliver(side, offset, &p)
	default:
		held := p
		held.data = bytes.Clone(p.data)
		h.waiting.push(offset, &held)
		c.charge(len(p.data) + pieceOverhead)
	}
	if c.held > 0 || h.finished || h.acked > h.next || other.acked > other.next {
		c.review()
	}
}

// synchronise takes a SYN, with or without an ACK.
func (c *conn) synchronise(s *capture.Segment) {
	side := c.sideOf(s)
	if h := &c.halves[side]; c.Began[side] || c.settled {
		if h.anchored && h.first() != s.Seq+1 {
			h.otherStart, h.otherBase = true, s.Seq+1
		}
		return
	}
	if (side == 0) != isSYN(s) && !c.Began[side.other()] {
		c.Ends[0], c.Ends[1] = c.Ends[1], c.Ends[0]
		c.halves[0], c.halves[1] = c.halves[1], c.halves[0]
		c.ending.By = c.ending.By.other()
		side = side.other()
	}
	h := &c.halves[side]
	h.meet(s.Seq + 1)
	h.start = h.offset(s.Seq + 1)
	h.next, h.acked = h.start, h.start
	c.Began[side] = true
	if c.Began[side.other()] {
		c.settle()
	}
}

// settle ends the wait for the connection's first segments, which may have come in any order.
func (c *conn) settle() {
	if c.settled {
		return
	}
	c.settled = true
	for side := range c.halves {
		for _, waiting := range c.halves[side].waiting {
			if p := waiting.item; p.acks {
				c.halves[1-side].acknowledge(p.ack, true, p.arrived)
			}
		}
	}
}

// reset takes an RST. The receiver ignores one whose number is wrong, and so may carry on.
func (c *conn) reset(by Side, s *capture.Segment) {
	h := &c.halves[by]
	if !c.unwanted && h.strays(s.Seq) {
		return
	}
	if c.ending.Cause == CaptureEnded {
		c.ending = Ending{Reset, by, s.Stamp}
	}
	if c.unwanted || !h.anchored || h.offset(s.Seq) >= h.start && h.offset(s.Seq) <= max(h.sent, h.lastAck)+1 {
		c.resetAt = max(c.assembler.clock, 1)
		c.review()
	}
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
		} else if c.ending.Cause == Reset && p.at.UnixNano > c.ending.At.UnixNano+grace {
			c.ending = Ending{}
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
		h.next = to
		if !c.unwanted {
			c.consumer().Gap(side, int(size), snapped, at)
		}
	}
}

func (c *conn) close(cause Cause) {
	if c.closed {
		return
	}
	c.flush()
	for side := range c.halves {
		// Nothing can now contradict the last acknowledgement.
		if h := &c.halves[side]; h.lacks(h.lastAck) {
			c.skip(Side(side), h.lastAck, false, c.last)
		}
	}
	c.closed = true
	c.deadline = 0
	c.active = c.assembler.clock
	c.assembler.closed.add(c)
	if c.ending.Cause == CaptureEnded {
		c.ending.Cause = cause
	}
	c.ending.At = c.last
	c.meters = nil
	if c.stream != nil {
		c.stream.Close(c.ending)
		c.stream = nil
	} else if c.assembler.Silent != nil && c.translation == nil {
		c.assembler.Silent(c.Info, c.ending)
	}
}
