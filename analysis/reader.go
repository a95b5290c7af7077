package analysis

import (
	"cmp"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/finding"
)

// A reader turns batches into records, on one goroutine.
type reader struct {
	options  *Options
	selector Selector
	// worker takes the selected records, and may be nil. stopped says that it wants no more.
	worker  Worker
	stopped bool
	// agenda is nil if the run has no analyzers.
	agenda *agenda
	// verifyAll is Needs.Faults.
	verifyAll bool
	// passesAll says that nothing selects, counts, verifies or analyzes the packets.
	passesAll bool
	// uncommitted is the size of the packets since the last commit. Past batchWeight another is due, even in the
	// middle of a batch: one segment can hold packets that inflate to hundreds of megabytes.
	uncommitted, batchWeight int
	// turn, unless nil, is closed when the batch before has been committed.
	turn    chan struct{}
	failure *failure

	decoder  protocol.Decoder
	verifier verifier
	record   Record
	summary  Summary
}

func (q *sequencer) newReader(worker Worker) *reader {
	options := q.options
	r := &reader{options: options, failure: &q.failure, summary: Summary{Findings: map[finding.Kind]int{}}}
	r.worker = worker
	r.batchWeight = q.batchWeight
	r.record.decoder = &r.decoder
	r.decoder.MaxPacketSize = options.MaxPacketSize
	if options.NewSelector != nil {
		r.selector = options.NewSelector()
	}
	if q.dispatcher != nil {
		r.agenda = newAgenda(q.dispatcher, options)
		r.agenda.keeper.maxMemory = 4 * q.batchWeight
		r.verifyAll = q.dispatcher.faults != 0
	}
	r.decoder.Lazy = (options.Lazy || r.selector != nil) && !r.verifyAll
	r.passesAll = worker != nil && r.selector == nil && r.agenda == nil && options.Limit == 0 && !options.Verify
	return r
}

// submit passes on a batch's records and commits them. It returns the batch, and whether the run is to go on.
func (r *reader) submit(b *batch) (*batch, bool) {
	more := r.readEvents(b)
	return b, r.takeTurn(b) && more
}

// readEvents is submit without the last commit.
func (r *reader) readEvents(b *batch) bool {
	r.record.subject = nil
	more := true
	for i := 0; i < len(b.events) && more; i++ {
		switch e := &b.events[i]; {
		case e.kind != PacketRecord:
			more = r.readOther(b, i)
		case r.passesAll:
			b.describe(&r.record, e)
			more = r.passFrames(b, b.bytes[e.start:e.end])
		default:
			b.describe(&r.record, e)
			more = r.readFrames(b, i)
		}
	}
	return more
}

// readOther reads an event that has no frames.
func (r *reader) readOther(b *batch, i int) bool {
	record, e := &r.record, &b.events[i]
	if r.agenda != nil {
		r.agenda.addItem(i)
	}
	if e.kind > CloseRecord || e.kind == OpenRecord && b.subjects[e.subject].conn.unannounced {
		return true
	}
	b.describe(record, e)
	switch e.kind {
	case OpenRecord:
		r.summary.SelectedConns++
	case NoticeRecord:
		r.summary.Findings[record.Notice.Kind]++
	}
	return r.pass(record)
}

// pass gives the worker a record, and reports whether the run is to go on.
func (r *reader) pass(record *Record) bool {
	if r.worker != nil {
		r.worker.Add(record)
	}
	return !r.stopped
}

func (r *reader) readFrames(b *batch, event int) bool {
	e := &b.events[event]
	for frames := b.bytes[e.start:e.end]; len(frames) > 0; {
		if r.agenda != nil {
			r.agenda.beginBurst(event, frames)
		}
		var more bool
		frames, more = r.readBurst(b, event, frames)
		if r.agenda != nil {
			r.agenda.endBurst(frames)
		}
		if !more || r.uncommitted > r.batchWeight && !r.takeTurn(b) {
			return false
		}
	}
	return true
}

// readBurst reads frames until a commit is due, and returns the rest and whether the run is to go on.
func (r *reader) readBurst(b *batch, event int, frames []byte) (rest []byte, more bool) {
	record, packet := &r.record, &r.record.Packet
	options := r.options
	skips := r.agenda != nil && r.worker == nil && r.selector == nil && options.Limit == 0 && !options.Verify &&
		packet.Framing == protocol.Framed
	for len(frames) > 0 && r.uncommitted <= r.batchWeight {
		if skips {
			counted := r.agenda.burst.All.Count
			frames = r.agenda.skip(&packet.Context, frames)
			r.summary.Packets += r.agenda.burst.All.Count - counted
			if len(frames) == 0 {
				break
			}
		}
		var ok bool
		frames, ok = r.decoder.Identify(packet, frames)
		if !ok {
			return nil, true
		}
		r.uncommitted += packet.Size
		selected := r.selector == nil || r.selector.Header(record) && r.selector.Fields(record)
		record.Selected = selected
		record.Fault = nil
		var in *interest
		var kept *protocol.Packet
		if r.agenda != nil {
			in = r.agenda.interestIn(packet.Def)
			if skips {
				r.agenda.noteSkippable(packet, in)
			}
			if in.keeps(packet) {
				kept = r.keep(packet)
			}
		}
		if r.verifyAll || selected && options.Verify {
			r.decoder.Decode(packet)
			record.Fault = r.verifier.verify(packet)
		} else if selected && !options.Lazy {
			r.decoder.Decode(packet)
		}
		if r.agenda != nil {
			r.agenda.addPacket(record, in, kept, event, int(b.events[event].end)-len(frames))
		}
		if !selected {
			r.summary.Hidden++
			continue
		}
		more := r.pass(record)
		if packet.Err != nil || record.Fault != nil {
			r.countError(record)
		}
		r.summary.Packets++
		if !more || r.summary.Packets == options.Limit {
			return frames, false
		}
	}
	return frames, true
}

// passFrames is readFrames for a run that only gives each packet to its worker.
func (r *reader) passFrames(b *batch, frames []byte) bool {
	record, packet := &r.record, &r.record.Packet
	record.Selected = true
	for len(frames) > 0 {
		var ok bool
		frames, ok = r.decoder.Identify(packet, frames)
		if !ok {
			break
		}
		if !r.decoder.Lazy {
			r.decoder.Decode(packet)
		}
		r.worker.Add(record)
		if packet.Err != nil {
			r.countError(record)
		}
		r.summary.Packets++
		r.uncommitted += packet.Size
		if r.stopped || r.uncommitted > r.batchWeight && !r.takeTurn(b) {
			return false
		}
	}
	return true
}

func (r *reader) keep(p *protocol.Packet) *protocol.Packet {
	// A selector may have had it decoded, and a lazy decoder has not inflated it.
	if isLazy := r.decoder.Lazy; r.selector != nil || isLazy && isDeflated(p) {
		r.decoder.Lazy = false
		r.decoder.Identify(p, p.Frame)
		r.decoder.Lazy = isLazy
	}
	return r.agenda.keeper.keep(p)
}

func (r *reader) countError(record *Record) {
	r.summary.Errors++
	r.summary.Findings[cmp.Or(record.Fault, record.Packet.Err).Kind]++
}

// takeTurn waits until the batches before are done, and commits. It reports whether the run is to go on.
func (r *reader) takeTurn(b *batch) bool {
	r.uncommitted = 0
	if r.turn != nil {
		<-r.turn
	}
	if r.worker != nil && r.failure.get() == nil {
		r.failure.set(r.worker.Commit())
	}
	if r.agenda != nil && r.failure.get() == nil {
		r.failure.set(r.agenda.deliver(b))
	}
	return r.failure.get() == nil
}
