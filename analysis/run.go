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
	q := &sequencer{options: &options, batch: new(batch), batchWeight: fullWeight(1, true)}
	q.summary.Findings = map[finding.Kind]int{}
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
// It is called at least once, and from one goroutine at a time.
// It ends at the first error of the input, of a Commit or of an analyzer.
func Run(input Input, options Options, newWorker func() Worker) (Summary, error) {
	q, err := newSequencer(options)
	if err != nil {
		return Summary{}, err
	}
	cores := min(runtime.GOMAXPROCS(0), maxCores)
	if options.Limit > 0 {
		cores = 1
	}
	q.batchWeight = fullWeight(cores, newWorker != nil)
	if options.Wordy {
		q.batchWeight /= 3
	}
	var readers []*reader
	newReader := func() *reader {
		var worker Worker
		if newWorker != nil {
			worker = newWorker()
		}
		readers = append(readers, q.newReader(worker))
		return readers[len(readers)-1]
	}
	if cores == 1 {
		err = q.runAlone(input, newReader())
	} else {
		err = q.runShared(input, newReader, cores)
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

func (q *sequencer) runShared(input Input, newReader func() *reader, cores int) error {
	first := newReader()
	q.submit = func(b *batch) (*batch, bool) {
		if q.crew == nil {
			q.crew = startCrew(cores, first, newReader)
		}
		return q.crew.submit(b), q.failure.get() == nil
	}
	err := input(sink{q})
	if q.crew == nil {
		// One batch is read sooner than another core wakes.
		q.submit = first.submit
		q.flush()
		return err
	}
	q.flush()
	q.crew.stop()
	return err
}

// finish ends the analyzers' run, and returns the first error. They conclude on what was read of a broken input.
func (q *sequencer) finish(inputErr error) error {
	if q.dispatcher != nil && q.failure.get() == nil {
		q.failure.set(q.dispatcher.finish(q.latest, q.epoch))
	}
	return cmp.Or(q.failure.get(), inputErr)
}
