package protocol

// pastDoubtfulHead moves a boundary past frames that may be the end of the packet that was cut.
// The frames after such a ghost confirm it as well as they would a real one: 01 00 ends many
// packets, and is also a whole bundle delimiter.
func (s *Session) pastDoubtfulHead(f *search, h hypothesis) hypothesis {
	const (
		// Ghosts larger than tinyFrame come from the numbers in small packets.
		smallPacket = 64
	)
	t := &s.tracker.trials
	table := t.catalog.Table(h.version, h.state, h.dir)
	head := h
	for frames := 1; ; frames++ {
		length, prefix := frameLength(f.bytes[head.offset:])
		distance, size := f.since+head.offset, prefix+length
		w := t.walk(h, table, &f.stretch, walkLimits{evidence: sureEvidence, frames: frames})
		switch {
		case w.good < frames || w.evidence >= headEvidence && size > tinyFrame || w.evidence >= enoughEvidence:
			return head
		case head.offset == 0 && f.startKnown || f.expectsFrameAt(head.offset) && size > 2:
			return head
		case f.endsLoneFrame(head.offset+size) || !h.compressed && isMostlySmall(f.bytes[head.offset:][:size]):
		case distance >= smallPacket && (size > tinyFrame || h.compressed && f.bytes[head.offset+size-1] > 1):
			return head
		case distance >= usualThreshold && h.compressed:
			return head
		}
		head.offset, head.phase = head.offset+size, w.last
	}
}

// isMostlySmall reports whether two thirds of some bytes are counts and flags, as end large packets.
func isMostlySmall(data []byte) bool {
	small := 0
	for _, b := range data {
		if b <= 3 {
			small++
		}
	}
	return 3*small >= 2*len(data)
}

// endsLoneFrame reports whether a segment ends at an offset and the next two each hold one frame.
// From such a sender, what comes before is the rest of one packet.
func (f *search) endsLoneFrame(offset int) bool {
	if f.segmentEndingAt(offset) == 0 {
		return false
	}
	for range 2 {
		length, prefix := frameLength(f.bytes[offset:])
		if offset += prefix + length; prefix <= 0 || f.segmentEndingAt(offset) != prefix+length {
			return false
		}
	}
	return true
}
