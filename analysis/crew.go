package analysis

import "sync"

// A crew reads batches on several cores. Each member in turn lends its core to the sequencer, which fills the member's
// batch, and then reads and commits that itself. So a batch and all that comes of it stay in one core's cache, which
// matters most where cores are far apart.
type crew struct {
	// empty and filled pass a batch to the sequencer and back. Either side waits as soon as it has sent,
	// and Go then runs the other on the same core.
	empty, filled chan *batch
	// Batches are filled and committed in the order of their numbers. The members take them in rotation.
	fills, commits  turns
	size, submitted int64
	newReader       func() *reader
	working         sync.WaitGroup
}

// startCrew is for a sequencer that has filled its first batch.
func startCrew(size int, first *reader, newReader func() *reader) *crew {
	c := &crew{empty: make(chan *batch, size), filled: make(chan *batch, 1), size: int64(size), newReader: newReader}
	for seat := range c.size - 1 {
		c.working.Go(func() { c.work(seat+1, nil) })
	}
	// The goroutine that starts last is the next on this core.
	c.working.Go(func() { c.work(0, first) })
	return c
}

// submit hands a batch to its member, and returns the next member's.
func (c *crew) submit(b *batch) *batch {
	c.submitted++
	c.filled <- b
	return <-c.empty
}

// settle waits until all that was submitted is committed.
func (c *crew) settle() { c.commits.sleepUntil(c.submitted) }

// stop ends the members, once they have committed.
func (c *crew) stop() {
	close(c.filled)
	c.working.Wait()
}

// work makes its reader, unless it is given one.
func (c *crew) work(seat int64, r *reader) {
	b := new(batch)
	for fill := (waiter{turns: &c.fills, number: seat}); ; fill.number += c.size {
		fill.await()
		if fill.number > 0 {
			c.empty <- b
		}
		b = <-c.filled
		if r == nil && b != nil {
			r = c.newReader() // on this core, so that it shares no cache line with another's
		}
		c.fills.pass()
		if b == nil {
			return
		}
		// A batch that is not full shows an input that has to wait.
		fill.isIdle = b.weight < r.batchWeight
		r.turn.turns, r.turn.number = &c.commits, fill.number
		r.turn.isIdle = fill.isIdle
		r.submit(b)
		b.reset()
		c.commits.pass()
	}
}
