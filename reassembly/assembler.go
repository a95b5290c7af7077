package reassembly

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"time"

	"github.com/mcdump/mcdump/capture"
)

// The limits on time and memory.
const (
	// MaxConnections bounds the tracked connections. Closed ones make room first, then those that have
	// carried no data, then the least recently active.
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
	// silentTimeout ends a connection that has never carried data. The game closes one after 30 s.
	silentTimeout = int64(time.Minute)
	// closedLinger is how long a closed connection absorbs stragglers.
	closedLinger = int64(time.Minute)
	// maxClockStep caps a jump in the capture's clock, which must not time everything out.
	maxClockStep = int64(time.Minute)
)

// An Assembler reassembles all the connections of a capture. It is for one goroutine.
type Assembler struct {
	// Observe asks for Stream.Segment, from a connection's first data on.
	Observe bool
	// Silent, if set, hears of each connection that ends without having carried data, and so had no Stream.
	Silent func(Info, Ending)

	newStream func(Info) Stream
	segment   Segment
	conns     map[key]*conn
	// recent holds some of conns by their ports, which is quicker than hashing.
	recent [1024]*conn
	// silent connections have carried no data.
	silent, open, closed queue
	deadlines            heap[*conn]
	held                 int
	// clock only moves forward; latest is the capture time at which it last did.
	clock, latest int64
	// nextExpiry is a time on the clock until which no connection can have been idle for too long.
	nextExpiry int64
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
	c, side := a.find(s)
	if c != nil && c.predicts(side, s) {
		a.note(c, s)
		c.addPredicted(side, s)
		return
	}
	if c != nil && c.translation != nil && !isSYN(s) {
		c.active = a.clock
		a.open.add(c)
		a.Add(c.translation.apply(*s))
		return
	}
	if c != nil {
		switch c.claimOf(s) {
		case ignored:
			return
		case confirms:
			a.replace(c, append(c.reopening, *s))
			return
		case replaces:
			a.replace(c, []capture.Segment{*s})
			return
		}
	}
	if c == nil && s.Flags&capture.RST == 0 && (s.Flags&capture.SYN != 0 || len(s.Payload)+s.Snapped > 0) {
		c = a.track(s)
	}
	if c == nil || c.closed || c.translation != nil {
		return
	}
	a.note(c, s)
	c.add(s)
	for a.held > MaxHeldTotal && len(a.deadlines) > 0 {
		first := a.popDeadline()
		if first != nil {
			first.flush()
			first.review()
		}
	}
}

// find returns the connection that has a segment's addresses, or nil, and which side of it is the sender.
func (a *Assembler) find(s *capture.Segment) (*conn, Side) {
	recent := a.recentPlace(s.Src, s.Dst)
	if c := *recent; c != nil {
		if c.Ends[0] == s.Src && c.Ends[1] == s.Dst {
			return c, 0
		}
		if c.Ends[1] == s.Src && c.Ends[0] == s.Dst {
			return c, 1
		}
	}
	c := a.conns[keyOf(s.Src, s.Dst)]
	if c == nil {
		return nil, 0
	}
	*recent = c
	return c, c.sideOf(s)
}

func (a *Assembler) recentPlace(x, y netip.AddrPort) **conn {
	return &a.recent[(x.Port()^y.Port())%uint16(len(a.recent))]
}

// note makes a segment its connection's latest.
func (a *Assembler) note(c *conn, s *capture.Segment) {
	if c.carried == 0 && len(s.Payload) == 0 {
		a.silent.add(c)
	} else if c != a.open.newest {
		a.open.add(c)
	}
	c.active = a.clock
	c.last = s.Stamp
	c.latest = fingerprintOf(s)
	if a.Observe {
		c.observe(s)
	}
}

// replace ends a connection, and starts the next on its ports.
func (a *Assembler) replace(old *conn, opening []capture.Segment) {
	a.forget(old, Replaced)
	for i := range opening {
		a.Add(&opening[i])
	}
	if c := a.conns[keyOf(old.Ends[0], old.Ends[1])]; c != nil {
		c.before = old.asPast()
	}
}

func (a *Assembler) track(s *capture.Segment) *conn {
	var c *conn
	if len(a.conns) >= MaxConnections {
		// Its memory is used again, so that a flood makes no garbage. A stale deadline at most causes a review.
		c = cmp.Or(a.closed.oldest, a.silent.oldest, a.open.oldest)
		a.forget(c, Evicted)
	} else {
		c = new(conn)
	}
	*c = conn{assembler: a, Info: Info{Ends: [2]netip.AddrPort{s.Src, s.Dst}, First: s.Stamp}}
	c.born, c.active = a.clock, a.clock
	c.translation = a.translationOf(s)
	a.conns[keyOf(s.Src, s.Dst)] = c
	a.silent.add(c)
	return c
}

func (a *Assembler) forget(c *conn, cause Cause) {
	c.close(cause)
	a.closed.remove(c)
	delete(a.conns, keyOf(c.Ends[0], c.Ends[1]))
	*a.recentPlace(c.Ends[0], c.Ends[1]) = nil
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
	a.clock += min(step, maxClockStep)
	a.latest = unixNano
	if len(a.deadlines) > 0 || a.clock > a.nextExpiry {
		a.timeOut()
	}
}

func (a *Assembler) timeOut() {
	for len(a.deadlines) > 0 && a.deadlines[0].priority <= a.clock {
		due := a.popDeadline()
		if due != nil {
			due.review()
		}
	}
	a.nextExpiry = a.clock + min(silentTimeout, closedLinger)
	a.expire(&a.open, int64(IdleTimeout))
	a.expire(&a.silent, silentTimeout)
	a.expire(&a.closed, closedLinger)
}

// popDeadline returns the connection with the earliest deadline, or nil if that has since been changed.
func (a *Assembler) popDeadline() *conn {
	top := a.deadlines.pop()
	if top.item.deadline != top.priority {
		return nil
	}
	top.item.deadline = 0
	return top.item
}

func (a *Assembler) expire(q *queue, after int64) {
	for q.oldest != nil && a.clock-q.oldest.active > after {
		a.forget(q.oldest, Idle)
	}
	if q.oldest != nil {
		a.nextExpiry = min(a.nextExpiry, q.oldest.active+after)
	}
}

// Flush delivers all that still waits and ends every stream, for the end of the capture.
func (a *Assembler) Flush() {
	for a.open.oldest != nil || a.silent.oldest != nil {
		cmp.Or(a.open.oldest, a.silent.oldest).close(CaptureEnded)
	}
}
