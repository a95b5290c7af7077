package stats

import (
	"maps"
	"sync"
	"time"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol/layout"
)

// The limits that keep memory flat.
const (
	// MaxConns bounds the connections that are listed once they have closed.
	MaxConns = 50_000
	// maxNames bounds the channels and past players; the rest count as otherName.
	maxNames, otherName = 1 << 16, "(others)"
	maxNameLength       = 256
	// maxPayloads bounds the payloads that are remembered in order to tell repeats.
	maxPayloads = 1 << 18
)

// A Collector gathers statistics from its workers.
type Collector struct {
	mu          sync.Mutex
	total       Tally
	first, last int64
	packets     map[packetKey]Tally
	conns       map[*analysis.Conn]*conn
	unlisted    int
	pastPlayers map[string]Player
	channels    map[channelKey]Channel
	// payloads tells of each payload whether it has been repeated.
	payloads map[payloadKey]bool
	timeline timeline
}

type packetKey struct {
	state layout.State
	dir   layout.Direction
	name  string
}

type channelKey struct {
	name string
	dir  layout.Direction
}

type payloadKey struct {
	conn    int
	channel channelKey
	hash    uint64
}

type conn struct {
	Conn
	opened, last int64
	// probe is the server's unanswered keep-alive, if probedAt is not 0.
	probe     uint64
	probedAt  int64
	roundTrip time.Duration
}

// NewCollector returns an empty Collector.
func NewCollector() *Collector {
	return &Collector{
		packets: map[packetKey]Tally{}, conns: map[*analysis.Conn]*conn{}, pastPlayers: map[string]Player{},
		channels: map[channelKey]Channel{}, payloads: map[payloadKey]bool{},
	}
}

// Run counts an input's packets.
func (c *Collector) Run(input analysis.Input, options analysis.Options) (analysis.Summary, error) {
	options.Lazy = true
	return analysis.Run(input, options, c.NewWorker)
}

func (c *Collector) countPacket(key packetKey, tally Tally) {
	c.total.add(tally)
	tally.add(c.packets[key])
	c.packets[key] = tally
}

func (c *Collector) apply(e *event) {
	if len(c.conns) == 0 {
		c.first, c.last = e.at, e.at
	}
	c.first, c.last = min(c.first, e.at), max(c.last, e.at)
	row := c.conns[e.conn]
	if row == nil {
		row = &conn{Conn: Conn{Conn: e.conn}, opened: e.at}
		c.conns[e.conn] = row
	}
	row.Player, row.last = e.player, max(row.last, e.at)
	switch e.kind {
	case analysis.CloseRecord:
		if row.Ending = e.ending; len(c.conns) > MaxConns {
			addPlayer(c.pastPlayers, &row.Conn)
			delete(c.conns, e.conn)
			c.unlisted++
		}
	case analysis.PacketRecord:
		row.add(e.Tally)
		c.timeline.add(e.at, e.Tally)
		if e.table.State >= layout.Login {
			row.Version, row.Inferred = e.table.Version, e.inferred
		}
		c.applyRole(row, e)
	}
}

func (c *Collector) applyRole(row *conn, e *event) {
	switch e.role {
	case layout.KeepAlive:
		if e.table.Dir == layout.Clientbound {
			row.probe, row.probedAt = e.number, e.at
		} else if row.probedAt != 0 && row.probe == e.number {
			row.KeepAlives++
			row.roundTrip, row.probedAt = row.roundTrip+time.Duration(e.at-row.probedAt), 0
		}
	case layout.Disconnect:
		row.Kick, row.Kicked = e.text, true
	case layout.PluginMessage, layout.LoginQuery, layout.LoginAnswer:
		c.countPayload(e)
	}
}

func (c *Collector) countPayload(e *event) {
	key := channelKey{e.text, e.table.Dir}
	if _, known := c.channels[key]; !known && (len(c.channels) >= maxNames || len(key.name) > maxNameLength) {
		key.name = otherName
	}
	row := c.channels[key]
	row.Name, row.Dir = key.name, key.dir
	row.add(e.Tally)
	payload := payloadKey{e.conn.ID, key, e.number}
	_, repeated := c.payloads[payload]
	if repeated {
		row.Repeats.add(e.Tally)
	} else if len(c.payloads) >= maxPayloads {
		// Those seen once make room first.
		if maps.DeleteFunc(c.payloads, func(_ payloadKey, repeated bool) bool { return !repeated }); len(c.payloads) > maxPayloads/2 {
			clear(c.payloads)
		}
	}
	c.payloads[payload], c.channels[key] = repeated, row
}

func (c *conn) row() Conn {
	row := c.Conn
	row.Duration, row.RoundTrip = time.Duration(c.last-c.opened), c.roundTrip/time.Duration(max(c.KeepAlives, 1))
	return row
}

func addPlayer(players map[string]Player, c *Conn) {
	name := c.Player
	if _, known := players[name]; !known && len(players) >= maxNames {
		name = otherName
	}
	row := players[name]
	row.Name, row.Conns = name, row.Conns+1
	row.add(c.Tally)
	players[name] = row
}
