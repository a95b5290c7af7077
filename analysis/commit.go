package analysis

import (
	"runtime"
	"slices"
	"sync"
)

// A committer has batches read in any order, and committed in theirs. A goroutine that has read its batch does not
// wait for its turn, which would idle its core: it leaves the commit to the one that finishes the batch before.
type committer struct {
	// todo holds the batches to be read, and free those that the sequencer can fill.
	todo, free chan *batch
	// lastDone is the done of the batch last submitted.
	lastDone chan struct{}
	working  sync.WaitGroup

	mu sync.Mutex
	// open lists the batches that have yet to be committed, in order.
	open       []*batch
	committing bool
	// idle ends with the reader whose memory was used last, and returned signals that it has grown.
	idle     []*reader
	returned sync.Cond
}

// startCommitter starts a goroutine for each core, and makes all batches but the one that the sequencer has filled.
func startCommitter(readers []*reader, cores int) *committer {
	batches := 5 * cores
	c := &committer{todo: make(chan *batch, batches), free: make(chan *batch, batches), idle: slices.Clone(readers)}
	c.returned.L = &c.mu
	for range batches - 1 {
		c.free <- new(batch)
	}
	for range cores {
		c.working.Go(c.work)
	}
	return c
}

// submit gives a batch its place in the order, and waits for one to fill.
func (c *committer) submit(b *batch) *batch {
	b.turn, b.done = c.lastDone, make(chan struct{})
	c.lastDone = b.done
	c.mu.Lock()
	c.open = append(c.open, b)
	c.mu.Unlock()
	c.todo <- b
	return <-c.free
}

// stop waits until all batches are committed.
func (c *committer) stop() {
	close(c.todo)
	c.working.Wait()
}

// work reads batches until there are no more.
func (c *committer) work() {
	for {
		// The reader is taken first, so that the earliest batch never lacks one.
		r := c.takeReader()
		if len(c.todo) < cap(c.todo)/2 {
			runtime.Gosched() // so that the sequencer runs before any core is out of work
		}
		b, ok := <-c.todo
		if !ok {
			return
		}
		r.readEvents(b)
		c.finish(b, r)
	}
}

func (c *committer) takeReader() *reader {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.idle) == 0 {
		c.returned.Wait()
	}
	r := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return r
}

// finish notes that a batch has been read, and commits all whose turn has come, unless another goroutine is at it.
func (c *committer) finish(b *batch, r *reader) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b.readBy = r
	if c.committing {
		return
	}
	c.committing = true
	for len(c.open) > 0 && c.open[0].readBy != nil {
		first, holder := c.open[0], c.open[0].readBy
		c.open = slices.Delete(c.open, 0, 1)
		first.readBy = nil
		c.mu.Unlock()
		holder.takeTurn(first)
		close(first.done)
		c.free <- first
		c.mu.Lock()
		c.idle = append(c.idle, holder)
		c.returned.Signal()
	}
	c.committing = false
}
