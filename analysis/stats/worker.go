package stats

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/chat"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A worker boils one batch down to what the collector must see in order.
type worker struct {
	collector *Collector
	// known holds tallies by serial number, and used lists the packets that have one.
	known  []Tally
	used   []*codec.Packet
	others map[packetKey]Tally
	events []event
}

// An event is a record, or the packets that one segment completed.
type event struct {
	kind     analysis.RecordType
	conn     *analysis.Conn
	player   string
	at       int64
	table    *codec.Table
	inferred bool
	Tally
	ending analysis.Ending
	// A packet with a role is an event of its own. The number is a keep-alive's ID or a payload's
	// hash, and the text a channel or a disconnect message.
	role   layout.Role
	number uint64
	text   string
}

// NewWorker returns a worker that feeds the collector. Run it with Options.Lazy for speed.
func (c *Collector) NewWorker() analysis.Worker {
	return &worker{collector: c, others: map[packetKey]Tally{}}
}

func (w *worker) Add(r *analysis.Record) {
	if r.Type != analysis.PacketRecord {
		if r.Conn != nil {
			w.events = append(w.events, event{kind: r.Type, conn: r.Conn, player: r.Player, at: r.UnixNano, ending: r.Ending})
		}
		return
	}
	p := &r.Packet
	tally := Tally{1, int64(len(p.Frame)), int64(p.Size)}
	w.count(p, tally)
	role := p.Role()
	if n := len(w.events); n > 0 && role == layout.NoRole {
		if e := &w.events[n-1]; e.at == r.UnixNano && e.conn == r.Conn && e.table == p.Table && e.role == layout.NoRole {
			e.add(tally)
			return
		}
	}
	e := event{kind: r.Type, conn: r.Conn, player: r.Player, at: r.UnixNano, table: p.Table, inferred: p.Inferred, Tally: tally, role: role}
	switch role {
	case layout.KeepAlive:
		r.Decode()
		e.number = uint64(p.Fields.Field("keepAliveId").Int())
	case layout.PluginMessage, layout.LoginQuery, layout.LoginAnswer:
		r.Decode()
		e.text, e.number = p.Channel(), xxhash.Sum64(p.Fields.Field("data").Bytes())
	case layout.Disconnect:
		r.Decode()
		e.text = chat.ValueText(p.Fields.Field("reason"))
	}
	w.events = append(w.events, e)
}

func (w *worker) count(p *protocol.Packet, tally Tally) {
	if p.Def == nil || p.Def.Serial == 0 {
		key := packetKey{p.Table.State, p.Table.Dir, p.Name()}
		if p.Def == nil {
			key.name = unknownName(p.ID)
		}
		tally.add(w.others[key])
		w.others[key] = tally
		return
	}
	serial := p.Def.Serial
	if serial >= len(w.known) {
		w.known = append(w.known, make([]Tally, serial+1-len(w.known))...)
	}
	if w.known[serial].Count == 0 {
		w.used = append(w.used, p.Def)
	}
	w.known[serial].add(tally)
}

// unknownName keeps garbage, which has any ID, to a bounded number of rows.
func unknownName(id int32) string {
	const mostIDs = 1 << 12
	if id < 0 || id >= mostIDs {
		return "(unreadable)"
	}
	return fmt.Sprintf("0x%02x", id)
}

func (w *worker) Commit() error {
	c := w.collector
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, def := range w.used {
		c.countPacket(packetKey{def.State, def.Dir, def.Name}, w.known[def.Serial])
		w.known[def.Serial] = Tally{}
	}
	for key, tally := range w.others {
		c.countPacket(key, tally)
	}
	for i := range w.events {
		c.apply(&w.events[i])
	}
	clear(w.others)
	w.used, w.events = w.used[:0], w.events[:0]
	return nil
}
