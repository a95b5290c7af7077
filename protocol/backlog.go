package protocol

import (
	"unsafe"

	"github.com/mcdump/mcdump/protocol/layout"
)

// A backlog keeps a connection's input, in order, until the session knows how to read it.
type backlog struct {
	bytes  [2][]byte
	events []event
	doubt  doubt
	// tried and triedKeys are how many bytes and keys the last attempt to settle had, and triedAt when it was made.
	tried, triedKeys int
	triedAt          int64
	// guess is the best reading so far, if any has convinced.
	guess *guess
}

// An event is size bytes of a direction, or a gap of that size.
type event struct {
	at           Stamp
	size         int
	dir          layout.Direction
	gap, snapped bool
}

func (b *backlog) addData(dir layout.Direction, data []byte, at Stamp) {
	if len(data) > 0 {
		b.bytes[dir] = append(b.bytes[dir], data...)
		b.events = append(b.events, event{at: at, size: len(data), dir: dir})
	}
}

func (b *backlog) addGap(dir layout.Direction, size int, snapped bool, at Stamp) {
	b.events = append(b.events, event{at, size, dir, true, snapped})
}

func (b *backlog) len() int { return len(b.bytes[0]) + len(b.bytes[1]) }

func (b *backlog) size() int {
	if b == nil {
		return 0
	}
	return cap(b.bytes[0]) + cap(b.bytes[1]) + cap(b.events)*int(unsafe.Sizeof(event{}))
}

func (b *backlog) reverse() {
	b.bytes[0], b.bytes[1] = b.bytes[1], b.bytes[0]
	for i := range b.events {
		b.events[i].dir ^= 1
	}
}

// take removes the first size bytes of a direction, and returns them with the stamp of the last.
func (b *backlog) take(dir layout.Direction, size int) (data []byte, at Stamp) {
	data, b.bytes[dir] = b.bytes[dir][:size], b.bytes[dir][size:]
	for i := 0; size > 0; i++ {
		if e := &b.events[i]; e.dir == dir && !e.gap {
			n := min(size, e.size)
			e.size, size, at = e.size-n, size-n, e.at
		}
	}
	return data, at
}

// A stretch is bytes of one direction with no gap among them.
type stretch struct {
	bytes []byte
	// first says that it begins the backlog.
	first bool
	marks []mark
}

// A mark is where a segment ended.
type mark struct {
	end int
	at  Stamp
}

// stretches returns about the last size bytes of a direction, from the start of a segment.
func (b *backlog) stretches(dir layout.Direction, size int) []stretch {
	var all []stretch
	current, rest := stretch{first: true}, b.bytes[dir]
	for _, e := range b.events {
		switch {
		case e.dir != dir || e.size == 0:
		case e.gap:
			if len(current.bytes) > 0 {
				all = append(all, current)
			}
			current, rest = stretch{}, rest[len(current.bytes):]
		case len(rest)-e.size >= size && len(current.bytes) == 0:
			current, rest = stretch{}, rest[e.size:]
		default:
			current.bytes = rest[:len(current.bytes)+e.size]
			current.marks = append(current.marks, mark{len(current.bytes), e.at})
		}
	}
	if len(current.bytes) > 0 {
		all = append(all, current)
	}
	return all
}

// replay starts following, and feeds the backlog through again.
func (s *Session) replay() {
	b := s.backlog
	s.mode, s.backlog = following, nil
	defer func(now Stamp) { s.last = now }(s.last)
	for _, e := range b.events {
		switch s.last = e.at; {
		case e.gap:
			s.lose(e.dir, e.size, e.snapped, e.at)
		case e.size > 0:
			data := b.bytes[e.dir][:e.size]
			b.bytes[e.dir] = b.bytes[e.dir][e.size:]
			s.feed(e.dir, data, e.at)
		}
	}
}

// reverse swaps the directions, while they are still only a guess.
func (s *Session) reverse() {
	s.reversed ^= 1
	s.backlog.reverse()
}
