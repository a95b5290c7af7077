package analysis

import "time"

const (
	// longestPoll is about the longest turn at the input or the analyzers, where nothing holds it up.
	longestPoll = 400 * time.Microsecond
	// longestRest bounds the waits for which polling is given up.
	longestRest = 127
)

// A poller waits without sleeping, since waking a core takes a good part of a turn. Polling in vain, as on a busy
// machine, only takes time from others, so it then rests for ever more waits.
type poller struct{ rest, resting int }

// poll reports whether a condition came true in time.
func (p *poller) poll(condition func() bool) bool {
	if condition() {
		return true
	}
	if p.resting > 0 {
		p.resting--
		return false
	}
	for start := time.Now(); time.Since(start) < longestPoll; {
		if condition() {
			p.rest -= min(p.rest, 1)
			return true
		}
	}
	p.rest = min(2*p.rest+1, longestRest)
	p.resting = p.rest
	return false
}
