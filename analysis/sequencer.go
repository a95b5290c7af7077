package analysis

import (
	"slices"
	"strings"
	"time"

	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/meaning"
	"github.com/mcdump/mcdump/internal/mods"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/reassembly"
)

// maxUndecided bounds the weight of the events that wait for a player's name.
const maxUndecided = 512 << 10

// A sequencer puts an Input's events in order for decoding. It is for the Input's goroutine.
type sequencer struct {
	options *Options
	batch   *batch
	// batchWeight is that of a full batch.
	batchWeight int
	// crew is nil while one goroutine does all.
	crew *crew
	// submit hands a batch on and returns an empty one, and whether the run goes on.
	submit  func(*batch) (*batch, bool)
	stopped bool
	epoch   int64
	started bool
	// latest is the time that the input has reached, and ticked that of the last ClockRecord.
	latest  capture.Stamp
	ticked  int64
	summary Summary
	failure failure
	// dispatcher is nil if the run has no analyzers. wanted says which of them get each type of record.
	dispatcher *dispatcher
	wanted     [recordTypes]audience
	// decoder reads the packets that names depend on.
	decoder protocol.Decoder
	// loaders is nil until a connection opens.
	loaders  *mods.Pool
	followed followed
	// lastSubjects holds guesses at which subject of a batch is that of a connection and direction.
	lastSubjects [1024]uint32
}

// flush passes on what has been collected. An Input calls it before it waits.
func (q *sequencer) flush() {
	if len(q.batch.events) > 0 && !q.stopped {
		var more bool
		q.batch.epoch = q.epoch
		q.batch, more = q.submit(q.batch)
		q.stopped = !more
	}
	q.batch.reset()
}

// advance says what time the input has reached. The first call sets the time from which Record.Elapsed counts.
func (q *sequencer) advance(to capture.Stamp) {
	if !q.started {
		q.started = true
		q.epoch, q.ticked = to.UnixNano, to.UnixNano
	}
	if to.UnixNano < q.latest.UnixNano {
		return
	}
	q.latest = to
	if q.wanted[ClockRecord] != 0 && to.UnixNano-q.ticked >= int64(time.Second) {
		q.ticked = to.UnixNano
		q.addDetail(ClockRecord, to, nil, nil, detail{})
	}
}

// open announces a connection.
func (q *sequencer) open(c *Conn, at capture.Stamp) *Conn {
	if !c.unannounced {
		q.advance(at)
	}
	c.ID = q.summary.Conns
	if q.dispatcher != nil {
		c.summary = new(ConnSummary)
	}
	q.summary.Conns++
	c.hidden = len(q.options.Conns) > 0 && !slices.Contains(q.options.Conns, c.ID)
	if !c.hidden && len(q.options.Players) > 0 {
		c.undecided = new(batch)
	}
	if q.loaders == nil {
		q.loaders = mods.NewPool(q.options.MaxPacketSize)
	}
	c.loaders = q.loaders.Follow()
	if q.options.Names {
		c.tracker = new(meaning.Tracker)
		q.decoder.Lazy = true
		q.decoder.MaxPacketSize = q.options.MaxPacketSize
	}
	q.addDetail(OpenRecord, at, c, nil, detail{})
	return c
}

// player gives the name that a connection logs in with.
func (q *sequencer) player(c *Conn, name string) {
	c.player = name
	c.namings++
	held := c.undecided
	if held == nil {
		return
	}
	c.undecided = nil
	isName := func(wanted string) bool { return strings.EqualFold(wanted, name) }
	c.hidden = !slices.ContainsFunc(q.options.Players, isName)
	for i := range held.events {
		b := q.batchFor(c)
		if b == nil {
			return
		}
		b.copyEvent(held, &held.events[i])
	}
}

// frames takes a run of a connection's frames.
func (q *sequencer) frames(c *Conn, run *protocol.Run) {
	if c.undecided != nil && run.Table.State != layout.Handshaking && run.Table.State != layout.Login {
		c.hide() // no name will come
	}
	at := capture.Stamp(run.At)
	if at.UnixNano > q.latest.UnixNano {
		q.advance(at)
	}
	if run.Table.State == layout.Status {
		c.closeLoaders() // a scanner leaves many pings open
	}
	if c.hidden || c.loaders == nil || c.loaders.Ignores(run) {
		q.passFrames(c, run)
		return
	}
	q.followed = followed{q, c}
	c.loaders.Take(run, &q.followed)
}

func (q *sequencer) passFrames(c *Conn, run *protocol.Run) {
	if c.tracker == nil || c.hidden {
		q.addFrames(c, run, run.Bytes, run.Weight, nil)
		return
	}
	weight := run.Weight
	c.tracker.Split(&q.decoder, run, func(frames []byte, view meaning.View) {
		q.addFrames(c, run, frames, weight, &view)
		weight = 0
	})
}

// notice takes a notice about a connection, or else about a flow or about neither.
func (q *sequencer) notice(c *Conn, flow *Flow, notice finding.Finding) {
	q.advance(notice.At)
	if c != nil && notice.Kind.IsLoss() {
		c.lose(notice)
	}
	if hint := q.options.Hints[notice.Kind]; hint != "" {
		notice.Message += "; " + hint
	}
	q.addDetail(NoticeRecord, notice.At, c, flow, detail{notice: notice})
}

// close ends a connection. One that is still open when the capture ends gets no record, except for analyzers.
func (q *sequencer) close(c *Conn, ending Ending, at capture.Stamp) {
	c.tracker = nil
	c.closeLoaders()
	q.advance(at)
	if ending.Cause != reassembly.CaptureEnded {
		q.addDetail(CloseRecord, at, c, nil, detail{ending: ending})
	}
}

func (c *Conn) hide() {
	c.undecided = nil
	c.hidden = true
}

// selectsConns reports whether the run is about some connections only, and so about no Flow that has none.
func (q *sequencer) selectsConns() bool { return len(q.options.Conns)+len(q.options.Players) > 0 }

// batchFor returns the batch that takes an event of a connection or of none, or nil if that is not selected.
func (q *sequencer) batchFor(c *Conn) *batch {
	if q.batch.weight >= q.batchWeight {
		q.flush()
	}
	if c == nil || !c.hidden && c.undecided == nil {
		return q.batch
	}
	if c.undecided != nil && c.undecided.weight > maxUndecided {
		c.hide()
	}
	return c.undecided
}

func (q *sequencer) lastSubject(c *Conn, dir layout.Direction) *uint32 {
	return &q.lastSubjects[(2*uint(c.ID)+uint(dir))%uint(len(q.lastSubjects))]
}

// addFrames takes a nil view where the connection has no tracker.
func (q *sequencer) addFrames(c *Conn, run *protocol.Run, frames []byte, inflated int, view *meaning.View) {
	b := q.batchFor(c)
	if b == nil {
		return
	}
	last := q.lastSubject(c, run.Table.Dir)
	if s := b.subjectOf(c, *last); s == nil || !s.hasContext(&run.Context) || view != nil && *view != s.view {
		*last = b.addSubject(c, nil)
		s = &b.subjects[*last]
		s.context = run.Context
		if view != nil {
			s.view = *view
		}
	}
	b.addFrames(capture.Stamp(run.At), *last, frames, inflated)
}

func (q *sequencer) addDetail(kind RecordType, at capture.Stamp, c *Conn, flow *Flow, d detail) {
	if b := q.batchFor(c); b != nil {
		b.addDetail(kind, at, b.addSubject(c, flow), d)
	}
}

func (q *sequencer) addSegment(at capture.Stamp, c *Conn, flow *Flow, dir layout.Direction, s *reassembly.Segment) {
	b := q.batchFor(c)
	if b == nil {
		return
	}
	if c == nil {
		b.addSegment(at, b.addSubject(nil, flow), dir, s)
		return
	}
	last := q.lastSubject(c, dir)
	if b.subjectOf(c, *last) == nil {
		*last = b.addSubject(c, nil)
	}
	b.addSegment(at, *last, dir, s)
}
