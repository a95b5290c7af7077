package analysis

import (
	"cmp"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/mcdump/mcdump/protocol/finding"
)

// A Worker consumes the selected records. Run gives each worker whole batches, and calls it from one goroutine at a
// time.
type Worker interface {
	// Add takes the next record of a batch, at the same time as other workers take theirs.
	Add(*Record)
	// Commit ends a stretch of records. Stretches are committed one at a time, in capture order.
	Commit() error
}

// maxCores is about as many as one sequencer can keep busy.
const maxCores = 8

// A failure holds the first error of a Commit or an analyzer.
type failure struct{ err atomic.Pointer[error] }

func (f *failure) set(err error) {
	if err != nil {
		f.err.CompareAndSwap(nil, new(err))
	}
}

func (f *failure) get() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

func newSequencer(options Options) (*sequencer, error) {
	options.Config = options.OrBuiltin()
	q := &sequencer{options: &options, batch: new(batch), summary: Summary{Findings: map[finding.Kind]int{}}}
	if len(options.Analyzers) == 0 {
		return q, nil
	}
	d, err := newDispatcher(options.Analyzers)
	if err != nil {
		return nil, err
	}
	q.dispatcher = d
	q.wanted = d.byType
	options.Names = options.Names || d.names
	return q, nil
}

// Records iterates over an input's records. If the input fails, the last pair holds the error.
func Records(input Input, options Options) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		q, err := newSequencer(options)
		if err != nil {
			yield(nil, err)
			return
		}
		loop := &loopBody{yield: yield}
		loop.reader = q.newReader(loop)
		err = q.finish(q.runAlone(input, loop.reader))
		if err != nil && !loop.reader.stopped {
			yield(nil, err)
		}
	}
}

// A loopBody is the Worker of Records.
type loopBody struct {
	yield  func(*Record, error) bool
	reader *reader
}

func (l *loopBody) Add(r *Record) { l.reader.stopped = !l.yield(r, nil) }
func (*loopBody) Commit() error   { return nil }

// Run decodes an input on all cores, for workers and for Options.Analyzers. newWorker may be nil.
// It ends at the first error of the input, of a Commit or of an analyzer.
func Run(input Input, options Options, newWorker func() Worker) (Summary, error) {
	q, err := newSequencer(options)
	if err != nil {
		return Summary{}, err
	}
	// There are spare readers, since one that has finished early keeps its results until their turn.
	cores := min(runtime.GOMAXPROCS(0), maxCores)
	readers := make([]*reader, 2*cores)
	if options.Limit > 0 || cores == 1 {
		readers = readers[:1]
	}
	for i := range readers {
		var worker Worker
		if newWorker != nil {
			worker = newWorker()
		}
		readers[i] = q.newReader(worker)
	}
	if len(readers) == 1 {
		err = q.runAlone(input, readers[0])
	} else {
		err = q.runShared(input, readers, cores)
	}
	for _, r := range readers {
		q.summary.add(&r.summary)
	}
	err = q.finish(err)
	return q.summary, err
}

func (q *sequencer) runAlone(input Input, r *reader) error {
	q.submit = r.submit
	err := input(sink{q})
	q.flush()
	return err
}

func (q *sequencer) runShared(input Input, readers []*reader, cores int) error {
	var c *committer
	q.submit = func(b *batch) (*batch, bool) {
		if c == nil {
			c = startCommitter(readers, cores)
		}
		return c.submit(b), q.failure.get() == nil
	}
	err := input(sink{q})
	if c == nil {
		// One batch is read sooner than another core wakes.
		q.submit = readers[0].submit
		q.flush()
		return err
	}
	q.flush()
	c.stop()
	return err
}

// finish ends the analyzers' run, and returns the first error. They conclude on what was read of a broken input.
func (q *sequencer) finish(inputErr error) error {
	if q.dispatcher != nil && q.failure.get() == nil {
		q.failure.set(q.dispatcher.finish(q.latest, q.epoch))
	}
	return cmp.Or(q.failure.get(), inputErr)
}
