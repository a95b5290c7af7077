package analysis

import (
	"sync"
	"sync/atomic"
	"time"
)

// turns lets goroutines act one at a time, in the order of their numbers from 0.
type turns struct {
	current atomic.Int64
	mu      sync.Mutex
	// passed is closed at the end of the current turn. It is nil unless someone sleeps.
	passed chan struct{}
}

// pass ends the current turn.
func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current.Add(1)
	if t.passed != nil {
		close(t.passed)
		t.passed = nil
	}
}

func (t *turns) sleepUntil(number int64) {
	for t.current.Load() < number {
		t.mu.Lock()
		if t.passed == nil {
			t.passed = make(chan struct{})
		}
		passed, isDue := t.passed, t.current.Load() >= number
		t.mu.Unlock()
		if !isDue {
			<-passed
		}
	}
}

// longestPoll is a little more than a turn takes when no input or output holds it up.
const longestPoll = time.Millisecond

// A waiter is one goroutine's place in some turns. With nil turns it never waits.
type waiter struct {
	turns  *turns
	number int64
	// isIdle says that speed does not matter now, and wasLong that polling would not have paid last time.
	isIdle, wasLong bool
}

// await returns in the waiter's turn. The next in line polls, since waking a core takes a good part of a turn.
func (w *waiter) await() {
	t := w.turns
	if t == nil || t.current.Load() == w.number {
		return
	}
	t.sleepUntil(w.number - 1)
	start := time.Now()
	polls := !w.isIdle && !w.wasLong
	for polls && t.current.Load() < w.number {
		polls = time.Since(start) < longestPoll
	}
	t.sleepUntil(w.number)
	w.wasLong = time.Since(start) > longestPoll
}
