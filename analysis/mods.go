package analysis

import (
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/layout"
)

// largeJoined is the size of a joined packet that is finished with before more is read. Batches do not hold their
// bytes, so nothing else bounds how many wait for a worker.
const largeJoined = 1 << 20

// A followed takes a connection's frames from its mods.Follower.
type followed struct {
	q *sequencer
	c *Conn
}

func (f *followed) Frames(run *protocol.Run) {
	f.q.passFrames(f.c, run)
	if run.Framing != protocol.Joined || run.Weight < largeJoined {
		return
	}
	f.q.flush()
	if f.q.crew != nil {
		f.q.crew.settle()
	}
}

func (f *followed) Notice(notice finding.Finding) { f.q.notice(f.c, nil, notice) }

// lose tells those who follow a connection that some of its frames were lost.
func (c *Conn) lose(loss finding.Finding) {
	for _, dir := range layout.Directions {
		if loss.Directed && loss.Dir != dir {
			continue
		}
		if c.loaders != nil {
			c.loaders.Lose(dir)
		}
		if c.tracker != nil && dir == layout.Clientbound {
			c.tracker.Forget()
		}
	}
}

func (c *Conn) closeLoaders() {
	if c.loaders != nil {
		c.loaders.Close()
		c.loaders = nil
	}
}
