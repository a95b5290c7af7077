package analysis

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A desk is a reader with its batch.
type desk struct {
	batch *batch
	// reader is nil until the desk has had a batch.
	reader *reader
	// number is the batch's place in the order, and done is closed when it has been committed.
	number int64
	done   chan struct{}
	isRead bool
}

// A committer has batches read in any order, and committed in theirs. A goroutine that is early does not sleep until
// its turn, which would idle its core: it leaves its desk to the one that finishes the batch before, and takes another.
type committer struct {
	// due is the number of the batch whose reader can now commit it at once.
	due atomic.Int64

	mu sync.Mutex
	// open lists the desks whose batches have yet to be committed, in order.
	open       []*desk
	committing bool
	// idle ends with the desk whose memory was used last, and returned signals that it has grown.
	idle     []*desk
	returned sync.Cond
}

func newCommitter(desks, batchWeight int) *committer {
	c := new(committer)
	c.returned.L = &c.mu
	for range desks {
		c.idle = append(c.idle, &desk{batch: newBatch(batchWeight)})
	}
	return c
}

// expect gives a desk's batch the next place in the order.
func (c *committer) expect(d *desk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = append(c.open, d)
}

// take waits for an idle desk.
func (c *committer) take() *desk {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.takeLocked()
}

func (c *committer) takeLocked() *desk {
	for len(c.idle) == 0 {
		c.returned.Wait()
	}
	d := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return d
}

// exchange takes a desk whose batch has been read, and commits all whose turn has come, unless another goroutine is
// at it. It returns an idle desk: the same, if it can.
func (c *committer) exchange(own *desk) *desk {
	c.mu.Lock()
	defer c.mu.Unlock()
	own.isRead = true
	if c.committing || c.open[0] != own {
		return c.takeLocked()
	}
	c.committing = true
	for len(c.open) > 0 && c.open[0].isRead {
		first := c.open[0]
		c.open = slices.Delete(c.open, 0, 1)
		c.mu.Unlock()
		first.commit()
		c.mu.Lock()
		if first != own {
			c.idle = append(c.idle, first)
			c.returned.Signal()
		}
		c.due.Store(first.number + 1)
	}
	c.committing = false
	return own
}

func (d *desk) commit() {
	d.reader.takeTurn(d.batch)
	d.batch.reset()
	d.isRead = false
	close(d.done)
}
