package reassembly

import "github.com/mcdump/mcdump/capture"

// This file is Van Jacobson's header prediction. Nearly every segment is the next of a connection in which nothing
// is missing or ending, and so needs none of the judging that the others do.

// predicts reports whether a segment is such a one.
func (c *conn) predicts(side Side, s *capture.Segment) bool {
	h, other := &c.halves[side&1], &c.halves[side.other()&1]
	return s.Flags&^capture.PSH == capture.ACK && s.Snapped == 0 &&
		c.stream != nil && !c.unwanted && c.held == 0 && len(c.reopening) == 0 && c.ending.Cause == CaptureEnded &&
		h.isInStep() && s.Seq == h.base+uint32(h.next) &&
		other.isInStep() && s.Ack-other.base-uint32(other.acked) <= uint32(other.next-other.acked)
}

// isInStep reports whether a side is in the midst of its stream, and all that it is known to have sent is delivered.
func (h *half) isInStep() bool {
	return !h.finished && h.next > h.start && h.sent == h.next && h.lastAck <= h.next
}

// addPredicted is add for a segment that the connection predicts.
func (c *conn) addPredicted(side Side, s *capture.Segment) {
	h, other := &c.halves[side&1], &c.halves[side.other()&1]
	other.lastAck = other.offset(s.Ack)
	other.acked = other.lastAck
	if len(s.Payload) == 0 {
		return
	}
	c.carried++
	h.next += int64(len(s.Payload))
	h.sent = h.next
	h.completed = s.Stamp
	c.unwanted = !c.stream.Data(side, s.Payload, s.Stamp)
}
