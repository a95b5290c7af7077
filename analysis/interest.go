package analysis

import (
	"github.com/mcdump/mcdump/internal/shortframe"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/wire"
)

// An interest says which analyzers need a kind of packet, and how.
type interest struct {
	def                        *codec.Packet
	header, fields, inspection audience
	// skippable says that a packet need only be counted, provided that it fits the shape if faults are wanted.
	skippable bool
	hasShape  bool
	shape     shape
	// selected counts those since the worker's last turn.
	selected Tally
}

func (d *dispatcher) interestIn(def *codec.Packet) interest {
	in := interest{def: def}
	for i, needs := range d.needs {
		if needs.Packets == nil {
			continue
		}
		need := needs.Packets(def)
		if need&(Header|Fields) != 0 {
			in.header |= 1 << i
		}
		if need&Fields != 0 {
			in.fields |= 1 << i
		}
		if need&Inspection != 0 && needs.NewInspector != nil {
			in.inspection |= 1 << i
		}
	}
	if def != nil && (d.faults != 0 || in.fields != 0) {
		in.shape, in.hasShape = shapeOf(def)
	}
	in.skippable = def != nil && in.header|in.inspection == 0 && (in.hasShape || d.faults == 0)
	return in
}

// keeps reports whether the worker decodes a packet for the analyzers. Mere numbers that cannot fail are as soon
// decoded in their turn.
func (in *interest) keeps(p *protocol.Packet) bool {
	if in.fields == 0 {
		return false
	}
	if !in.hasShape || p.Mods != nil || p.Framing != protocol.Framed || isDeflated(p) {
		return true
	}
	_, idSize := wire.VarInt(p.Data)
	return !in.shape.fits(p.Data, idSize, len(p.Data))
}

// interestIn returns the worker's entry for a kind of packet.
func (a *agenda) interestIn(def *codec.Packet) *interest {
	if def == nil {
		return &a.unknown
	}
	if missing := def.Serial + 1 - len(a.interests); missing > 0 {
		a.interests = append(a.interests, make([]*interest, missing)...)
	}
	if in := a.interests[def.Serial]; in == nil || in.def != def {
		a.interests[def.Serial] = new(a.dispatcher.interestIn(def))
	}
	return a.interests[def.Serial]
}

// A skipTable holds, by ID, the interests that are skippable among those that a worker has met.
type skipTable struct {
	table *codec.Table
	byID  [shortframe.IDs]*interest
}

// noteSkippable lets skip pass over the next packets of a kind.
func (a *agenda) noteSkippable(p *protocol.Packet, in *interest) {
	if in.skippable && uint32(p.ID) < shortframe.IDs {
		a.skipTableOf(p.Table).byID[p.ID] = in
	}
}

func (a *agenda) skipTableOf(table *codec.Table) *skipTable {
	last := &a.lastSkipTables[table.Dir]
	if *last == nil || (*last).table != table {
		if a.skipTables[table] == nil {
			a.skipTables[table] = &skipTable{table: table}
		}
		*last = a.skipTables[table]
	}
	return *last
}

// skip counts the leading short frames that no analyzer needs, and returns the rest.
// It stands apart so that its loop has the registers.
//
//go:noinline
func (a *agenda) skip(c *protocol.Context, frames []byte) []byte {
	form := shortframe.FormOf(c.Compressed)
	byID := &a.skipTableOf(c.Table).byID
	at, count := 0, int64(0)
	verifies := a.dispatcher.faults != 0
	for {
		id, size, ok := form.At(frames, at)
		if !ok {
			break
		}
		in := byID[id]
		if in == nil || verifies && !in.shape.fits(frames, at+form.Header+1, at+size) {
			break
		}
		if a.keepsTotals {
			a.count(in, Tally{1, int64(size), int64(size - form.Header)})
		}
		count++
		at += size
	}
	skipped := Tally{count, int64(at), int64(at) - count*int64(form.Header)}
	a.burst.All.Add(skipped)
	a.burst.Selected.Add(skipped)
	return frames[at:]
}

func (a *agenda) count(in *interest, t Tally) {
	if in.selected.Count == 0 {
		a.counted = append(a.counted, in)
	}
	in.selected.Add(t)
}
