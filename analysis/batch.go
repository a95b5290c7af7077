package analysis

import (
	"slices"
	"time"

	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/meaning"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/reassembly"
)

// A batch is a stretch of events, with its own copy of their frames.
type batch struct {
	events   []event
	subjects []subject
	bytes    []byte
	details  []detail
	segments []Segment
	// weight is about how many bytes of output the batch makes.
	weight int
	epoch  int64
}

// weightOfByte is about how many bytes of output a byte of a frame makes.
const weightOfByte = 8

// fullWeight returns the weight of a full batch. A worker's output should stay within its core's cache. Analyzers have
// none, and gain from larger batches, since their state moves to another core with each. Many cores share a bound.
func fullWeight(cores int, hasWorkers bool) int {
	if hasWorkers || cores == 1 {
		return min(768<<10, 4<<20/cores)
	}
	return 6 << 20 / cores
}

// An event is small and has no pointers, since a capture may have one for each packet.
type event struct {
	at capture.Stamp
	// start and end are the frames' place in bytes, or start is an index into segments or details.
	start, end uint32
	// subject is an index into subjects.
	subject uint32
	kind    RecordType
}

// A subject is what events are about. Those of one direction of a connection mostly share one.
type subject struct {
	conn    *Conn
	flow    *Flow
	player  string
	namings uint32
	context protocol.Context
	view    meaning.View
}

// hasContext is == on contexts, but that one with a Query or Withheld equals none. That spares the calls that strings
// and interfaces take even where they are empty.
func (s *subject) hasContext(c *protocol.Context) bool {
	own := &s.context
	return own.Table == c.Table && own.Protocol == c.Protocol && own.Threshold == c.Threshold &&
		own.Unnumbered == c.Unnumbered && own.Inferred == c.Inferred && own.Compressed == c.Compressed &&
		own.Framing == c.Framing && own.Split == c.Split &&
		len(own.Query)|len(c.Query)|len(own.Withheld)|len(c.Withheld) == 0 &&
		(own.Mods == nil && c.Mods == nil || own.Mods == c.Mods)
}

type detail struct {
	notice   finding.Finding
	ending   Ending
	stranger Stranger
}

// newBatch has room for the frames of most batches of a weight, since growing by steps touches five times the memory.
func newBatch(weight int) *batch { return &batch{bytes: make([]byte, 0, weight/weightOfByte+64<<10)} }

func (b *batch) reset() {
	clear(b.subjects) // which addSubject relies on
	b.subjects = b.subjects[:0]
	b.events = b.events[:0]
	b.bytes = b.bytes[:0]
	b.details = b.details[:0]
	b.segments = b.segments[:0]
	b.weight = 0
}

// addSubject returns the index of a new subject, without a context. flow is for one without a Conn.
func (b *batch) addSubject(c *Conn, flow *Flow) uint32 {
	index := len(b.subjects)
	b.subjects = slices.Grow(b.subjects, 1)[:index+1]
	s := &b.subjects[index]
	s.flow = flow
	if c != nil {
		s.conn = c
		s.flow = c.Flow
		s.player, s.namings = c.player, c.namings
	}
	b.weight += 128
	return uint32(index)
}

// subjectOf returns the subject at an index if it is a connection's as it now is, and else nil.
func (b *batch) subjectOf(c *Conn, index uint32) *subject {
	if uint(index) >= uint(len(b.subjects)) {
		return nil
	}
	if s := &b.subjects[index]; s.conn == c && s.namings == c.namings {
		return s
	}
	return nil
}

func (b *batch) addEvent(kind RecordType, at capture.Stamp, subject uint32, start, end int) {
	b.events = append(b.events, event{at, uint32(start), uint32(end), subject, kind})
}

func (b *batch) addFrames(at capture.Stamp, subject uint32, frames []byte, inflated int) {
	b.weight += weightOfByte*len(frames) + inflated*3/2 + 128
	b.addEvent(PacketRecord, at, subject, len(b.bytes), len(b.bytes)+len(frames))
	b.bytes = append(b.bytes, frames...)
}

func (b *batch) addDetail(kind RecordType, at capture.Stamp, subject uint32, d detail) {
	b.weight += 512
	b.addEvent(kind, at, subject, len(b.details), 0)
	b.details = append(b.details, d)
}

func (b *batch) addSegment(at capture.Stamp, subject uint32, dir layout.Direction, s *reassembly.Segment) {
	index := len(b.segments)
	b.weight += 256
	b.addEvent(SegmentRecord, at, subject, index, 0)
	b.segments = slices.Grow(b.segments, 1)[:index+1]
	b.segments[index].Dir = dir
	b.segments[index].Segment = *s
}

// copyEvent adds an event of another batch, with the player that its connection has now.
func (b *batch) copyEvent(from *batch, e *event) {
	old := &from.subjects[e.subject]
	subject := b.addSubject(old.conn, old.flow)
	b.subjects[subject].context = old.context
	b.subjects[subject].view = old.view
	switch e.kind {
	case PacketRecord:
		b.addFrames(e.at, subject, from.bytes[e.start:e.end], 0)
	case SegmentRecord:
		b.addSegment(e.at, subject, from.segments[e.start].Dir, &from.segments[e.start].Segment)
	default:
		b.addDetail(e.kind, e.at, subject, from.details[e.start])
	}
}

// describe makes r the record of an event. For frames, it leaves all of the packet but its context to be filled in.
// r.subject must be nil for the batch's first.
func (b *batch) describe(r *Record, e *event) {
	r.Stamp = e.at
	r.Elapsed = time.Duration(e.at.UnixNano - b.epoch)
	if s := &b.subjects[e.subject]; s != r.subject || e.kind != PacketRecord {
		b.describeAnew(r, e, s)
	}
}

func (b *batch) describeAnew(r *Record, e *event, s *subject) {
	if r.Type != e.kind {
		r.leaveType()
	}
	r.Type = e.kind
	r.Conn = s.conn
	r.Flow = s.flow
	r.Player = s.player
	r.subject = nil
	switch e.kind {
	case PacketRecord:
		r.subject = s
		r.Packet.Context = s.context
		r.View = s.view
	case SegmentRecord:
		r.Packet.Table = noTable
		r.Segment = &b.segments[e.start]
	default:
		d := &b.details[e.start]
		r.Packet.Table = noTable
		r.Notice = d.notice
		r.Ending = d.ending
		r.Stranger = d.stranger
	}
}

// leaveType clears what belongs to the record's present type.
func (r *Record) leaveType() {
	switch r.Type {
	case PacketRecord:
		r.Packet = protocol.Packet{}
		r.Burst = nil
		r.Fault = nil
		r.Selected = false
	case SegmentRecord:
		r.Segment = nil
	default:
		r.Notice = finding.Finding{}
		r.Ending = Ending{}
		r.Stranger = Stranger{}
	}
}
