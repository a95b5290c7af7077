package analysis

import (
	"math/bits"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
)

// An agenda is what one worker has prepared for the analyzers, while it waits for its turn.
type agenda struct {
	dispatcher *dispatcher
	// interests is by serial number.
	interests  []*interest
	unknown    interest
	inspectors []Inspector
	// counted lists the interests that hold counts.
	counted     []*interest
	keepsTotals bool
	// lastSkipTables holds, by direction, the last of skipTables that was asked for.
	skipTables     map[*codec.Table]*skipTable
	lastSkipTables [2]*skipTable

	// burst is the one being read, the last of bursts.
	burst   *Burst
	bursts  []Burst
	items   []item
	extras  []extra
	results []result
	keeper  keeper

	record  Record
	decoder protocol.Decoder
}

// An item is a record in brief.
type item struct {
	def *codec.Packet
	// kept is the packet, if it is needed decoded.
	kept *protocol.Packet
	// start and end are a packet's place in the batch's bytes.
	event, start, end int32
	id, size          int32
	// index is a packet's place in its burst. It is -1 for the item of the burst itself, which comes first.
	index int32
	// extra, unless 0, is one more than an index into extras.
	extra                 int32
	to                    audience
	selected, needsFields bool
}

// An extra is what few packets have.
type extra struct {
	err, fault *codec.Error
	results    []result
}

// A result is what an analyzer's Inspector returned.
type result struct {
	analyzer int
	inOrder  func(*Record) error
}

func newAgenda(d *dispatcher, options *Options) *agenda {
	a := &agenda{dispatcher: d, unknown: d.interestIn(nil), inspectors: make([]Inspector, len(d.needs))}
	for i, needs := range d.needs {
		a.keepsTotals = a.keepsTotals || needs.Totals != nil
		if needs.NewInspector != nil {
			a.inspectors[i] = needs.NewInspector()
		}
	}
	a.skipTables = map[*codec.Table]*skipTable{}
	a.decoder.MaxPacketSize = options.MaxPacketSize
	a.record.decoder = &a.decoder
	return a
}

// addItem returns a new item to store into, since a copy of one just built on the stack stalls the CPU.
func (a *agenda) addItem(event int) *item {
	a.items = append(a.items, item{})
	it := &a.items[len(a.items)-1]
	it.event = int32(event)
	return it
}

// beginBurst starts on an event's frames, or on those that are left after a turn.
func (a *agenda) beginBurst(event int, frames []byte) {
	a.bursts = append(a.bursts, Burst{})
	a.burst = &a.bursts[len(a.bursts)-1]
	a.burst.Frames = frames
	a.addItem(event).index = -1
}

// endBurst takes the frames that have not been read.
func (a *agenda) endBurst(rest []byte) {
	a.burst.Frames = a.burst.Frames[:len(a.burst.Frames)-len(rest)]
}

// addPacket counts the packet that ends at an offset in the batch's bytes, and notes it if any analyzer needs it.
func (a *agenda) addPacket(r *Record, in *interest, kept *protocol.Packet, event, end int) {
	p := &r.Packet
	tally := Tally{1, int64(len(p.Frame)), int64(p.Size)}
	if p.Framing == protocol.Joined {
		tally.Size = 0 // its parts have been counted
	}
	a.burst.All.Add(tally)
	if r.Selected {
		a.burst.Selected.Add(tally)
		if a.keepsTotals && p.Def != nil && p.Def.Serial != 0 {
			a.count(in, tally)
		}
	}
	to := in.header
	var extra int32
	if in.inspection != 0 || p.Err != nil || r.Fault != nil {
		extra = a.prepare(r, in)
		if r.Fault != nil {
			to |= a.dispatcher.faults
		}
	}
	if to == 0 && extra == 0 {
		return
	}
	it := a.addItem(event)
	it.def = p.Def
	it.id = p.ID
	it.size = int32(p.Size)
	it.index = int32(a.burst.All.Count - 1)
	it.start, it.end = int32(end-len(p.Frame)), int32(end)
	it.to, it.extra = to, extra
	it.kept = kept
	it.needsFields = in.fields != 0
	it.selected = r.Selected
}

// prepare does the workers' share of a packet, and returns its item's extra.
func (a *agenda) prepare(r *Record, in *interest) int32 {
	first := len(a.results)
	for rest := in.inspection; rest != 0; rest &= rest - 1 {
		r.Decode()
		i := bits.TrailingZeros32(uint32(rest))
		if inOrder := a.inspectors[i](r); inOrder != nil {
			a.results = append(a.results, result{i, inOrder})
		}
	}
	if r.Packet.Err == nil && r.Fault == nil && len(a.results) == first {
		return 0
	}
	a.extras = append(a.extras, extra{r.Packet.Err, r.Fault, a.results[first:]})
	return int32(len(a.extras))
}

// deliver gives the analyzers all that has been noted of a batch. It must be the worker's turn.
func (a *agenda) deliver(b *batch) error {
	a.dispatcher.lock()
	defer a.dispatcher.unlock()
	defer a.reset()
	r, bursts := &a.record, a.bursts
	r.subject = nil
	for i := range a.items {
		var err error
		switch it, e := &a.items[i], &b.events[a.items[i].event]; {
		case e.kind != PacketRecord:
			b.describe(r, e)
			err = a.dispatcher.sendOther(r)
		case it.index < 0:
			b.describe(r, e)
			err = a.deliverBurst(&bursts[0])
			bursts = bursts[1:]
		default:
			err = a.deliverPacket(it, b.bytes[it.start:it.end])
		}
		if err != nil {
			return err
		}
	}
	for _, in := range a.counted {
		for i := range a.dispatcher.needs {
			if totals := a.dispatcher.needs[i].Totals; totals != nil {
				totals(in.def, in.selected)
			}
		}
	}
	return nil
}

func (a *agenda) deliverBurst(burst *Burst) error {
	r := &a.record
	if burst.All.Count == 0 {
		return nil
	}
	r.clearPacket()
	r.Packet.Def, r.Packet.Frame = nil, nil
	r.Packet.ID, r.Packet.Size = 0, 0
	r.Burst = burst
	r.Type = BurstRecord
	err := a.dispatcher.send(r, a.dispatcher.byType[BurstRecord])
	r.Type = PacketRecord
	return err
}

// clearPacket leaves no more of the last packet than its header.
func (r *Record) clearPacket() {
	if !r.headerOnly || r.Packet.Err != nil || r.Fault != nil {
		r.Packet = protocol.Packet{Context: r.Packet.Context}
		r.Fault = nil
		r.headerOnly = true
	}
}

func (a *agenda) deliverPacket(it *item, frame []byte) error {
	r, p := &a.record, &a.record.Packet
	if it.kept != nil {
		*p = *it.kept
		r.headerOnly = false
		r.Fault = nil
	} else {
		r.clearPacket()
		p.ID = it.id
		p.Def = it.def
		p.Size = int(it.size)
		p.Frame = frame
		if it.needsFields {
			r.Decode()
		}
	}
	r.Index = int(it.index)
	r.Selected = it.selected
	var results []result
	if it.extra != 0 {
		x := &a.extras[it.extra-1]
		p.Err, r.Fault = x.err, x.fault
		results = x.results
	}
	to := it.to
	for _, result := range results {
		earlier := to & (1<<result.analyzer - 1)
		to &^= earlier
		if err := a.dispatcher.send(r, earlier); err != nil {
			return err
		}
		if err := result.inOrder(r); err != nil {
			return err
		}
	}
	return a.dispatcher.send(r, to)
}

func (a *agenda) reset() {
	for _, in := range a.counted {
		in.selected = Tally{}
	}
	a.counted, a.bursts = a.counted[:0], a.bursts[:0]
	clear(a.extras)
	clear(a.results)
	a.items = a.items[:0]
	a.extras = a.extras[:0]
	a.results = a.results[:0]
	a.keeper.reset()
}
