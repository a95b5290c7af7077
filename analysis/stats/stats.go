// Package stats counts a capture's traffic by packet, player, connection, plugin channel and time.
//
// It reads only each packet's header, apart from keep-alives, plugin messages and disconnects.
package stats

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A Tally counts packets.
type Tally struct {
	Count int64 `json:"count"`
	// WireSize counts the frames as sent, and Size the packets once inflated.
	WireSize int64 `json:"wireSize"`
	Size     int64 `json:"size"`
}

func (t *Tally) add(other Tally) {
	t.Count, t.WireSize, t.Size = t.Count+other.Count, t.WireSize+other.WireSize, t.Size+other.Size
}

// A Packet row counts one kind of packet, in all versions together.
type Packet struct {
	State layout.State
	Dir   layout.Direction
	// Name is the ID in hex where the packet is unknown.
	Name string
	Tally
}

// A Player row counts all the connections that logged in with one name. The others count under "".
type Player struct {
	Name  string
	Conns int
	Tally
}

// A Conn row describes one connection.
type Conn struct {
	*analysis.Conn
	Player string
	// Version is nil for a ping. Inferred says that it is a guess.
	Version  *layout.Version
	Inferred bool
	Duration time.Duration
	// KeepAlives counts those answered, and RoundTrip is their mean time.
	KeepAlives int
	RoundTrip  time.Duration
	Ending     analysis.Ending
	// Kick is the text of the server's disconnect message, if Kicked.
	Kick   string
	Kicked bool
	Tally
}

// A Channel row counts the plugin messages of one channel and direction.
type Channel struct {
	Name string
	Dir  layout.Direction
	Tally
	// Repeats counts the messages whose payload the same connection had already carried.
	Repeats Tally
}

// A Slice is one step of the timeline.
type Slice struct {
	Start time.Time
	Tally
}

// A Report holds the statistics so far. Rows are sorted by falling WireSize, and the timeline by time.
type Report struct {
	Total    Tally
	Duration time.Duration
	Packets  []Packet
	Players  []Player
	Conns    []Conn
	// Unlisted counts the closed connections beyond MaxConns, which are in every figure but Conns.
	Unlisted int
	Channels []Channel
	Timeline []Slice
	Step     time.Duration
}

// Share returns a tally's part of all bytes on the wire, from 0 to 1.
func (r *Report) Share(t Tally) float64 {
	return float64(t.WireSize) / float64(max(r.Total.WireSize, 1))
}

// Rate returns bytes on the wire a second over a duration, or 0 if that is none.
func (t Tally) Rate(over time.Duration) float64 {
	if over <= 0 {
		return 0
	}
	return float64(t.WireSize) / over.Seconds()
}

// Report returns the statistics so far, with a timeline of at most the given number of slices.
// It is safe to call during the run.
func (c *Collector) Report(slicesWanted int) *Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &Report{Total: c.total, Duration: time.Duration(c.last - c.first), Unlisted: c.unlisted}
	for key, tally := range c.packets {
		r.Packets = append(r.Packets, Packet{key.state, key.dir, key.name, tally})
	}
	slices.SortFunc(r.Packets, func(a, b Packet) int {
		return cmp.Or(cmp.Compare(b.WireSize, a.WireSize), cmp.Compare(a.State, b.State), cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Name, b.Name))
	})
	players := maps.Clone(c.pastPlayers)
	r.Conns = make([]Conn, 0, len(c.conns))
	for _, conn := range c.conns {
		r.Conns = append(r.Conns, conn.row())
	}
	slices.SortFunc(r.Conns, func(a, b Conn) int { return cmp.Or(cmp.Compare(b.WireSize, a.WireSize), cmp.Compare(a.ID, b.ID)) })
	for _, conn := range r.Conns {
		addPlayer(players, &conn)
	}
	r.Players = slices.SortedFunc(maps.Values(players), func(a, b Player) int {
		return cmp.Or(cmp.Compare(b.WireSize, a.WireSize), cmp.Compare(a.Name, b.Name))
	})
	r.Channels = slices.SortedFunc(maps.Values(c.channels), func(a, b Channel) int {
		return cmp.Or(cmp.Compare(b.WireSize, a.WireSize), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Dir, b.Dir))
	})
	r.Timeline, r.Step = c.timeline.slices(slicesWanted)
	return r
}
