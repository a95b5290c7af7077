package analysis

import (
	"net/netip"

	"github.com/mcdump/mcdump/internal/meaning"
	"github.com/mcdump/mcdump/internal/mods"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/reassembly"
)

// A Conn is one Minecraft connection. Its exported fields never change, and it may be kept.
type Conn struct {
	// ID counts from 0, in the order in which connections are recognised.
	ID int
	// Client and Server are invalid in a recording, which has no addresses.
	Client, Server netip.AddrPort
	// ForwardedFor is the real client's address, from a PROXY header or a proxy's handshake, if valid.
	ForwardedFor netip.AddrPort
	// Flow is nil where the input has no TCP, as with a recording or a proxy.
	Flow *Flow

	// summary is the analyzers'.
	summary *ConnSummary

	// The rest is the sequencer's.
	player string
	// namings counts the times that player was set.
	namings             uint32
	hidden, unannounced bool
	// undecided holds the first events, while selection waits for the player's name.
	undecided *batch
	// tracker follows the context of names, under Options.Names.
	tracker *meaning.Tracker
	// loaders follows mod loaders, until the connection closes or turns out to be a ping.
	loaders *mods.Follower
}

// A Flow is a TCP connection, whether or not it turns out to be Minecraft. It never changes, and may be kept.
type Flow struct {
	Client, Server netip.AddrPort
	// Began says that its opening is in the capture.
	Began bool
}

// A Segment is what TCP shows in one segment.
type Segment struct {
	Dir layout.Direction
	reassembly.Segment
}

// A Stranger is a connection to a Minecraft port that was never recognised as Minecraft.
type Stranger struct {
	// Bytes counts, by direction, what was read of it. Reading stops once it is known to be something else.
	Bytes [2]int64
	// Encrypted says that it looks like a game whose login is not in the capture.
	Encrypted bool
	// Refused says that the server answered its SYN with a reset.
	Refused bool
}

// An Ending says how a connection ended.
type Ending struct {
	Cause reassembly.Cause
	// By is the direction in which the first FIN or reset went.
	By layout.Direction
}

// Closed reports whether either end sent a FIN or a reset.
func (e Ending) Closed() bool { return e.Cause == reassembly.Finished || e.Cause == reassembly.Reset }

func (e Ending) String() string {
	who := [...]string{layout.Serverbound: "the client", layout.Clientbound: "the server"}[e.By]
	switch e.Cause {
	case reassembly.Finished:
		return "closed by " + who
	case reassembly.Reset:
		return "reset by " + who
	case reassembly.Replaced:
		return "replaced by a new connection on the same ports"
	case reassembly.Idle:
		return "forgotten after 30 idle minutes"
	case reassembly.Evicted:
		return "forgotten, since too many connections are open"
	}
	return "still open when the capture ends"
}
