package reassembly

import (
	"encoding/binary"
	"net/netip"
	"time"

	"github.com/mcdump/mcdump/capture"
)

// The limits on time and memory.
const (
	// MaxConnections bounds the tracked connections. The least recently active one makes room.
	MaxConnections = 1 << 16
	// MaxHeld bounds the bytes that wait behind a hole in one connection, and MaxHeldTotal in all.
	MaxHeld      = 32 << 20
	MaxHeldTotal = 64 << 20
	// IdleTimeout ends a connection that carries nothing.
	IdleTimeout = 30 * time.Minute

	// grace is how long acknowledged bytes may still turn up, and data may follow a reset.
	grace = int64(200 * time.Millisecond)
	// retransmitWait is how long a hole may wait that the receiver has not acknowledged.
	retransmitWait = int64(time.Minute)
	// blindWait takes its place where the receiver's acknowledgements are not in the capture.
	blindWait = int64(3 * time.Second)
	// closedLinger is how long a closed connection absorbs stragglers.
	closedLinger = int64(time.Minute)
	// maxClockStep caps a jump in the capture's clock, which must not time everything out.
	maxClockStep = int64(time.Minute)
	// window is how far a sequence number may stray before it must belong to another connection.
	window = 1 << 27
)

// An Assembler reassembles all the connections of a capture. It is for one goroutine.
type Assembler struct {
	newStream    func(Info) Stream
	conns        map[key]*conn
	open, closed queue
	deadlines    heap[*conn]
	held         int
	// clock only moves forward; latest is the capture time at which it last did.
	clock, latest int64
}

// New returns an Assembler that calls newStream when a connection has its first data or gap.
func New(newStream func(Info) Stream) *Assembler {
	return &Assembler{newStream: newStream, conns: map[key]*conn{}}
}

// A key is a connection's two ends, lesser first, without pointers so that it hashes in one step.
type key [5]uint64

func keyOf(a, b netip.AddrPort) key {
	if a.Port() > b.Port() || a.Port() == b.Port() && b.Addr().Less(a.Addr()) {
		a, b = b, a
	}
	x, y := a.Addr().As16(), b.Addr().As16()
	word := func(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }
	return key{word(x[:8]), word(x[8:]), word(y[:8]), word(y[8:]), uint64(a.Port())<<16 | uint64(b.Port())}
}

// Add takes the capture's next segment.
func (a *Assembler) Add(s *capture.Segment) {
	a.Advance(s.UnixNano)
	c := a.open.newest
	if c == nil || !c.joins(s.Src, s.Dst) {
		c = a.conns[keyOf(s.Src, s.Dst)]
	}
	if c != nil && c.isReplacedBy(s) {
		a.forget(c, Replaced)
		c = nil
	}
	switch {
	case c == nil && s.Flags&capture.RST == 0 && (s.Flags&capture.SYN != 0 || len(s.Payload)+s.Snapped > 0):
		c = a.track(s)
	case c == nil || c.closed:
		return
	case c != a.open.newest:
		a.open.remove(c)
		a.open.add(c)
	}
	c.active, c.last = a.clock, s.Stamp
	c.add(s)
	for a.held > MaxHeldTotal && len(a.deadlines) > 0 {
		if top := a.deadlines.pop(); top.item.deadline == top.priority {
			top.item.deadline = 0
			top.item.flush()
			top.item.review()
		}
	}
}

func (a *Assembler) track(s *capture.Segment) *conn {
	if len(a.conns) >= MaxConnections {
		victim := a.closed.oldest
		if victim == nil {
			victim = a.open.oldest
		}
		a.forget(victim, Evicted)
	}
	c := &conn{assembler: a, Info: Info{Ends: [2]netip.AddrPort{s.Src, s.Dst}, First: s.Stamp}}
	if s.Flags&(capture.SYN|capture.ACK) == capture.SYN|capture.ACK {
		c.Ends = [2]netip.AddrPort{s.Dst, s.Src}
	}
	a.conns[keyOf(s.Src, s.Dst)] = c
	a.open.add(c)
	return c
}

func (a *Assembler) forget(c *conn, cause Cause) {
	c.close(cause)
	a.closed.remove(c)
	delete(a.conns, keyOf(c.Ends[0], c.Ends[1]))
}

// Advance moves capture time on without a segment, as an idle live capture must.
func (a *Assembler) Advance(unixNano int64) {
	step := unixNano - a.latest
	if step <= 0 {
		if step < -maxClockStep {
			a.latest = unixNano
		}
		return
	}
	a.clock, a.latest = a.clock+min(step, maxClockStep), unixNano
	for len(a.deadlines) > 0 && a.deadlines[0].priority <= a.clock {
		if top := a.deadlines.pop(); top.item.deadline == top.priority {
			top.item.deadline = 0
			top.item.review()
		}
	}
	for a.open.oldest != nil && a.clock-a.open.oldest.active > int64(IdleTimeout) {
		a.forget(a.open.oldest, Idle)
	}
	for a.closed.oldest != nil && a.clock-a.closed.oldest.active > closedLinger {
		a.forget(a.closed.oldest, Idle)
	}
}

// Flush delivers all that still waits and ends every stream, for the end of the capture.
func (a *Assembler) Flush() {
	for a.open.oldest != nil {
		a.open.oldest.close(CaptureEnded)
	}
}
