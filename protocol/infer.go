package protocol

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/mcdump/mcdump/protocol/cfb8"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/protocol/wire"
)

const (
	// The evidence that makes a connection Minecraft, where that is likely and elsewhere.
	likelyEvidence, strangerEvidence = 56, 160
	// strangerFrames is the shortest chain of frames worth decoding where Minecraft is not expected.
	strangerFrames = 10
	// sampleFrames is how many frames of a stretch are decoded, and sampleStretches how many stretches.
	sampleFrames, sampleStretches = 256, 6
	// ghostCredit lets a chain begin with a few false frames before it joins the true ones.
	ghostCredit = 3 * badFrameCost
	// Beyond fewKeys, a key must first pass a quick test.
	fewKeys = 16
)

// A fit is how well one version explains the backlog.
type fit struct {
	version *layout.Version
	// reversed is 1 if it takes the directions to be the other way round.
	reversed layout.Direction
	walk
	// starts holds, by true direction, the phase of the first frames, where any were found.
	starts [2]start
}

type start struct {
	phase
	found bool
	// exact says that the first frame is at the first byte.
	exact bool
}

// infer tries to read the backlog as it is and under each key, with every version still possible.
func (s *Session) infer(allKeysTried, final bool) verdict {
	b := s.backlog
	prior := s.handler.Prior()
	prior.Likely = prior.Likely || s.opened
	var samples [2][]stretch
	for _, dir := range layout.Directions {
		samples[dir] = b.stretches(dir)
		slices.SortStableFunc(samples[dir], func(a, b stretch) int { return cmp.Compare(len(b.bytes), len(a.bytes)) })
		samples[dir] = samples[dir][:min(len(samples[dir]), sampleStretches)]
	}
	if v := s.inferWith(nil, samples, prior, final); v != no {
		return v
	}
	keys, rank := s.tracker.Keys, 0
	for candidate := range keys.Candidates(s.login.verifyToken, s.login.encryptedSecret) {
		if rank++; rank > fewKeys {
			if !prior.Likely || allKeysTried {
				break
			}
			if !s.tracker.trials.showsZeros(candidate.Key, b.bytes) {
				continue
			}
		}
		if v := s.inferWith(candidate.Key, samples, prior, final); v != no {
			keys.Confirm(candidate)
			return v
		}
	}
	return no
}

// showsZeros reports whether a key makes zero bytes as common as they are in small packets.
func (t *trials) showsZeros(key *cfb8.Key, streams [2][]byte) bool {
	for _, data := range streams {
		tail := t.decrypt(key, data[max(len(data)-384, 0):])
		if bytes.Count(tail, []byte{0}) >= 4+len(tail)/64 {
			return true
		}
	}
	return false
}

func (s *Session) inferWith(key *cfb8.Key, samples [2][]stretch, prior Prior, final bool) verdict {
	fits := s.fits(key, samples, prior.Likely)
	if len(fits) == 0 {
		return no
	}
	best := slices.MaxFunc(fits, func(a, b fit) int { return cmp.Compare(a.evidence, b.evidence) })
	// Under a cipher, the clear packets that led up to it say nothing of the bytes after them.
	if !s.isConvincing(best, prior.Likely, final) || best.encrypted && s.backlog.doubt == unknownSecret {
		return no
	}
	// Versions differ a little in the evidence that they give for the same packets, so near ones tie.
	fits = slices.DeleteFunc(fits, func(f fit) bool {
		return f.reversed != best.reversed || f.bad > best.bad || f.good < best.good || f.evidence < best.evidence-otherPhaseCost
	})
	agree := !slices.ContainsFunc(fits, func(f fit) bool { return f.names != best.names })
	age := s.last.UnixNano - s.backlog.events[0].at.UnixNano
	if len(fits) > 1 && !final && !best.encrypted && age < patience && (!agree || best.good < sampleFrames/4) {
		return maybe
	}
	s.adopt(choose(fits, prior.Version), fits, key, prior)
	return yes
}

func (s *Session) isConvincing(f fit, likely, final bool) bool {
	bar, kinds := strangerEvidence, 3
	if likely {
		bar, kinds = likelyEvidence, 1
	}
	// A stream that decodes from its very first byte has had one chance to do so, not one for each byte.
	for dir, start := range f.starts {
		if start.exact && f.bad == 0 && (s.opened || s.origin.Began[layout.Direction(dir)^f.reversed]) && (final || f.encrypted) {
			bar, kinds = bar/4, 1
			break
		}
	}
	if final && likely && f.bad == 0 {
		bar = min(bar, likelyEvidence/2)
	}
	return f.evidence >= bar && f.kinds >= kinds && f.bad <= 2+f.good/8
}

// choose returns the version that the server is known to speak, or else the newest of the best.
func choose(fits []fit, known *layout.Version) fit {
	if i := slices.IndexFunc(fits, func(f fit) bool { return f.version == known }); i >= 0 {
		return fits[i]
	}
	return slices.MaxFunc(fits, func(a, b fit) int {
		return cmp.Or(cmp.Compare(a.evidence, b.evidence), cmp.Compare(a.version.Protocol, b.version.Protocol))
	})
}

func (s *Session) possibleVersions() []*layout.Version {
	t := s.tracker
	switch {
	case s.rivals != nil:
		return s.rivals.versions
	case s.version != nil:
		return []*layout.Version{s.version}
	case t.Version != nil:
		return []*layout.Version{t.Version}
	}
	if t.all == nil {
		for _, protocol := range t.Catalog.Layouts.Protocols() {
			t.all = append(t.all, t.Catalog.Layouts.Version(protocol))
		}
	}
	return t.all
}

// fits scores each version, each way round, on the samples as a key decrypts them.
func (s *Session) fits(key *cfb8.Key, samples [2][]stretch, likely bool) []fit {
	t := &s.tracker.trials
	var fits []fit
	for _, dir := range layout.Directions {
		for _, sample := range samples[dir] {
			sample.bytes = t.decrypt(key, sample.bytes[:min(len(sample.bytes), maxSample)])
			entries := t.entries(&sample, likely, s.opened || s.origin.Began[dir])
			if len(entries) == 0 {
				continue
			}
			if fits == nil {
				for _, version := range s.possibleVersions() {
					if fits = append(fits, fit{version: version}); !s.opened && !s.origin.Oriented {
						fits = append(fits, fit{version: version, reversed: 1})
					}
				}
			}
			for i := range fits {
				t.score(&fits[i], dir^fits[i].reversed, &sample, entries)
			}
		}
	}
	return fits
}

// score adds the best reading of one sample to a fit.
func (t *trials) score(f *fit, dir layout.Direction, sample *stretch, entries []hypothesis) {
	var best walk
	var from hypothesis
	for _, h := range entries {
		h.version, h.dir = f.version, dir
		limits := walkLimits{credit: ghostCredit, evidence: math.MaxInt, frames: sampleFrames}
		if h.state <= layout.Login {
			limits.credit = 0
		}
		if table := t.catalog.Table(f.version, h.state, dir); len(table.Packets) > 0 {
			if w := t.walk(h, table, sample, limits); w.evidence > best.evidence {
				best, from = w, h
			}
		}
	}
	if best.good == 0 {
		return
	}
	f.evidence, f.good, f.bad, f.kinds = f.evidence+best.evidence, f.good+best.good, f.bad+best.bad, f.kinds+best.kinds
	f.names, f.encrypted = f.names*31+best.names, f.encrypted || best.encrypted
	if !f.starts[dir].found || sample.first {
		f.starts[dir] = start{from.phase, true, sample.first && from.offset == 0 && best.bad == 0}
	}
}

// entries lists the places and phases in which a sample's frames may begin.
func (t *trials) entries(sample *stretch, likely, began bool) []hypothesis {
	var entries []hypothesis
	add := func(offset int, compressed bool, states ...layout.State) {
		for _, state := range states {
			if h := (hypothesis{phase: phase{state, compressed}, offset: offset}); !slices.Contains(entries, h) {
				entries = append(entries, h)
			}
		}
	}
	for _, compressed := range [...]bool{true, false} {
		// The deflated frames that fill a sample with few of them are evidence enough.
		if offset, frames := t.longestChain(sample.bytes, compressed); frames >= strangerFrames || frames > 0 && (likely || compressed && frames > 1) {
			add(offset, compressed, layout.Play, layout.Configuration)
		}
		if t.chainLengths[0] > 0 && (likely || began) {
			add(0, compressed, layout.Login, layout.Play, layout.Configuration)
			if !compressed {
				add(0, false, layout.Status)
			}
		}
	}
	// Login changes the framing on the way, so its chain does not hold.
	if sample.first && (likely || began) {
		add(0, false, layout.Login)
	}
	return entries
}

// longestChain finds, by framing alone, the offset from which most frames lead to the end of data.
// A false start either breaks off or soon joins the true frames.
func (t *trials) longestChain(data []byte, compressed bool) (offset, frames int) {
	// lengths[i] is 0 if no chain starts at i, and else one more than its whole frames.
	lengths := slices.Grow(t.chainLengths[:0], len(data)+1)[:len(data)+1]
	t.chainLengths, lengths[len(data)] = lengths, 1
	for at := len(data) - 1; at >= 0; at-- {
		length, prefix := frameLength(data[at:])
		end := at + prefix + length
		switch {
		case prefix < 0 || prefix > 0 && (length == 0 || !mayBeBody(data[at+prefix:min(end, len(data))], compressed)):
			lengths[at] = 0
		case prefix == 0 || end > len(data):
			lengths[at] = 1
		case lengths[end] == 0 || bytes.HasPrefix(data[end:], data[at:end]) && length < 3:
			lengths[at] = lengths[end]
		default:
			lengths[at] = lengths[end] + 1
		}
		if int(lengths[at])-1 > frames {
			offset, frames = at, int(lengths[at])-1
		}
	}
	return offset, frames
}

// mayBeBody checks the start of a frame's body for what holds in every version.
func mayBeBody(body []byte, compressed bool) bool {
	if compressed && len(body) > 0 {
		if body[0] != 0 {
			_, prefix := wire.VarInt(body)
			return prefix == 0 || prefix > 0 && (len(body) < prefix+2 || isZlibHeader(body[prefix], body[prefix+1]))
		}
		body = body[1:]
	}
	return len(body) < 2 || body[0] < 0x80 || body[1] == 1
}

// adopt ends a hold with the fit that was chosen.
func (s *Session) adopt(chosen fit, ties []fit, key *cfb8.Key, prior Prior) {
	b := s.backlog
	if chosen.reversed != 0 {
		s.reverse()
	}
	if !s.opened {
		s.version, s.protocol, s.inferred = chosen.version, chosen.version.Protocol, s.tracker.Version == nil
		s.open(Opening{})
		s.startAt(chosen.starts, key != nil)
		if s.inferred && !s.unnumbered {
			s.notify(VersionGuess, b.events[0].at, "%s", describeGuess(chosen.version, ties, prior.Version))
		}
	}
	s.setRivals(chosen.version, ties, b.events[0].at)
	for _, dir := range layout.Directions {
		d := &s.sides[dir]
		if b.doubt != unknownStart {
			d.missed = d.missed || b.doubt == unknownCipher
		}
		if key != nil && b.doubt == unknownCipher || b.dropped[dir] > 0 {
			d.search, d.partial = &search{skipped: len(d.partial) + b.dropped[dir]}, nil
		}
	}
	if key != nil {
		s.decryptWith(key)
	}
	s.replay()
}

// startAt sets up both directions of a connection whose start was not seen.
func (s *Session) startAt(starts [2]start, encrypted bool) {
	s.login.started = true
	for _, dir := range layout.Directions {
		own, d := starts[dir], &s.sides[dir]
		if !own.found {
			own = start{phase: starts[dir.Reverse()].phase}
		}
		s.enter(dir, own.phase)
		s.unnumbered = own.state == layout.Status && s.inferred
		d.missed = true
		if d.search = (&search{startKnown: own.exact && (own.state <= layout.Login || s.origin.Began[dir^s.reversed])}); encrypted && !own.exact {
			d.search.scanned = cipherBlock
		}
	}
}
