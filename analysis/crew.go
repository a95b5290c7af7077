package analysis

import "sync"

// A crew reads batches on several cores. Each member in turn lends its core to the sequencer, which fills the member's
// batch, and then reads that itself. So a batch and all that comes of it stay in one core's cache, which matters most
// where cores are far apart.
type crew struct {
	*committer
	newReader func() *reader
	working   sync.WaitGroup

	// filling is held by the member whose batch the sequencer has, and guards the rest.
	filling sync.Mutex
	// empty and filled pass a batch to the sequencer and back. Either side waits as soon as it has sent,
	// and Go then runs the other on the same core.
	empty, filled chan *batch
	// count is that of the batches so far, and lastDone the done of the last.
	count    int64
	lastDone chan struct{}
}

// startCrew is for a sequencer that has filled its first batch.
func startCrew(size int, first *reader, newReader func() *reader) *crew {
	c := &crew{committer: newCommitter(2*size-1, first.batchWeight), newReader: newReader}
	c.empty, c.filled = make(chan *batch, size), make(chan *batch, 1)
	c.filling.Lock()
	for range size - 1 {
		c.working.Go(func() {
			d := c.take()
			c.filling.Lock()
			c.empty <- d.batch
			c.work(d)
		})
	}
	// The goroutine that starts last is the next on this core.
	c.working.Go(func() { c.work(&desk{reader: first}) })
	return c
}

// submit hands a batch to its member, and returns the next member's.
func (c *crew) submit(b *batch) *batch {
	c.filled <- b
	return <-c.empty
}

// settle waits until all that was submitted is committed.
func (c *crew) settle() { <-c.lastDone }

// stop ends the members, once they have committed.
func (c *crew) stop() {
	close(c.filled)
	c.working.Wait()
}

// work is for a member whose batch the sequencer has.
func (c *crew) work(d *desk) {
	var filling, committing poller
	for c.receive(d) {
		// A batch that is not full shows an input that has to wait, and so no need for haste.
		hurries := d.batch.weight >= d.reader.batchWeight
		d.reader.readEvents(d.batch)
		if hurries && d.reader.worker == nil {
			// Analyzers read most of what is prepared for them, which is slow from another core.
			committing.poll(func() bool { return c.due.Load() == d.number })
		}
		d = c.exchange(d)
		if !hurries || !filling.poll(c.filling.TryLock) {
			c.filling.Lock()
		}
		c.empty <- d.batch
	}
}

// receive waits for the sequencer to fill a desk's batch, and reports false at the end.
func (c *crew) receive(d *desk) bool {
	defer c.filling.Unlock()
	var ok bool
	d.batch, ok = <-c.filled
	if !ok {
		return false
	}
	if d.reader == nil {
		d.reader = c.newReader() // on this core, so that it shares no cache line with another's
	}
	d.reader.turn = c.lastDone
	d.number, d.done = c.count, make(chan struct{})
	c.count++
	c.lastDone = d.done
	c.expect(d)
	return true
}
