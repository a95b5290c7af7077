package protocol

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/mcdump/mcdump/protocol/cfb8"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A doubt is the reason for a hold.
type doubt uint8

const (
	unknownStart  doubt = iota // no handshake: it may not be Minecraft at all
	unknownCipher              // a gap in login may have hidden the start of encryption
	unknownSecret              // encryption has begun
)

const (
	// MaxBacklog bounds what a connection holds while it waits for its secret, or to be recognised.
	MaxBacklog = 4 << 20
	// KeyWait is how long it waits for a key log that is being followed.
	KeyWait = 10 * time.Second

	// maxSample is how many of a direction's latest bytes are inferred from. Where Minecraft is
	// not likely, a connection has strangerSample bytes in which to show that it is.
	maxSample, strangerSample = 64 << 10, 16 << 10
	// maxEvents bounds a backlog's segments.
	maxEvents = 1 << 15
	// A guess is tried again when the backlog has doubled or holds a new sample, or has grown and retryAfter has passed.
	firstSample = 256
	retryAfter  = int64(50 * time.Millisecond)
	// patience is how long a better sample is worth waiting for.
	patience = int64(time.Second)
)

const secretAdvice = "give --secret, --keylog or --server-key, or watch through `mcdump proxy`; `mcdump help secrets` says how"

// hold starts collecting input, until a doubt is settled.
func (s *Session) hold(d doubt) {
	if s.backlog == nil {
		s.backlog = new(backlog)
	}
	s.mode, s.backlog.doubt = holding, d
	if d == unknownStart && s.handler.Prior().Unlikely {
		s.finish()
	}
}

// reconsider tries to settle, if enough has changed since the last attempt to keep the work linear.
func (s *Session) reconsider() {
	b := s.backlog
	if s.mode != holding || len(b.events) == 0 {
		return
	}
	size, now, keys := b.len(), s.last.UnixNano, s.tracker.Keys
	age, rested := now-b.events[0].at.UnixNano, now-b.triedAt >= retryAfter
	keys.Refresh()
	switch {
	case size >= MaxBacklog || len(b.events) >= maxEvents || b.doubt == unknownSecret && age >= int64(KeyWait) && size > 0:
		s.settle(true)
	case size >= b.tried+min(b.tried, maxSample) && (size >= firstSample || b.doubt == unknownSecret && size > 0),
		rested && 8*size > 9*b.tried,
		age >= patience && b.triedAt-b.events[0].at.UnixNano < patience,
		keys.Following() && keys.Len() != b.triedKeys:
		b.tried, b.triedAt, b.triedKeys = size, now, keys.Len()
		s.settle(s.isHopeless())
	}
}

// isHopeless reports whether more bytes would be of no use.
func (s *Session) isHopeless() bool {
	if keys := s.tracker.Keys; s.opened || s.handler.Prior().Likely {
		// The inside of one huge deflated frame looks encrypted too, but not for long.
		return keys.Len() == 0 && !keys.Following() && s.backlog.len() >= 4*maxSample && s.looksEncrypted()
	}
	return s.backlog.guess == nil && s.backlog.len() >= strangerSample
}

// settle tries to end a hold. If final, this backlog gets no more bytes.
func (s *Session) settle(final bool) {
	b := s.backlog
	v := no
	sent, intact := s.firstEncrypted()
	if intact {
		v = s.unlock(sent, final)
	}
	if v == no {
		v = s.infer(intact, final)
	}
	switch {
	case v == yes:
	case b.doubt == unknownSecret && b.len() > 0 && (final || v == no && intact && b.len() >= firstSample && !s.tracker.Keys.Following()):
		s.reportLocked("the connection is encrypted from here on")
	case !final:
	case b.doubt == unknownStart:
		s.giveUp()
	case s.looksEncrypted():
		s.reportLocked("the connection looks encrypted after a gap in its login")
	default:
		s.sides[0].missed, s.sides[1].missed = true, true
		s.replay()
	}
}

// firstEncrypted returns what the server has sent under the cipher, if it is all there and its version is known.
func (s *Session) firstEncrypted() (sent []byte, intact bool) {
	d, b := &s.sides[layout.Clientbound], s.backlog
	intact = b.doubt == unknownSecret && s.rivals == nil && len(d.partial) == 0 && d.search == nil &&
		len(b.bytes[layout.Clientbound]) > 0 && !slices.ContainsFunc(b.events, func(e event) bool { return e.gap })
	return b.bytes[layout.Clientbound], intact
}

// unlock tries each secret on the server's first encrypted bytes, which must be login packets.
func (s *Session) unlock(sent []byte, final bool) verdict {
	d, t := &s.sides[layout.Clientbound], &s.tracker.trials
	h := hypothesis{version: s.version, dir: layout.Clientbound, phase: d.phase}
	rank, result := 0, no
	try := func(key *cfb8.Key) verdict {
		rank++
		// Most wrong keys show in the first bytes, so the rest is decrypted only for those that pass.
		for size := min(len(sent), cipherBlock); ; size = min(len(sent), size*16) {
			sample := stretch{bytes: t.decrypt(key, sent[:size])}
			w := t.walk(h, d.table, &sample, walkLimits{evidence: sureEvidence, frames: 64})
			// The more keys are tried, the more it takes to rule out chance.
			evidence := w.evidence - bits.Len(uint(rank))
			switch {
			case evidence >= lastEvidence || final && !w.refuted && size == len(sent) && evidence >= lastEvidence/3:
				return yes
			case w.refuted || w.need == 0:
				return no
			case size < len(sent):
			case final:
				return no
			case w.good > 0:
				return maybe
			default:
				// The first frame has not all come, which is too little to stop trying the others.
				result = maybe
				return no
			}
		}
	}
	// A server that disconnects before it has read the client's answer never starts to encrypt.
	if try(nil) == yes {
		s.replay()
		return yes
	}
	for candidate := range s.tracker.Keys.Candidates(s.login.verifyToken, s.login.encryptedSecret) {
		switch try(candidate.Key) {
		case yes:
			s.tracker.Keys.Confirm(candidate)
			s.decryptWith(candidate.Key)
			s.replay()
			return yes
		case maybe:
			return maybe
		}
	}
	return result
}

func (s *Session) decryptWith(key *cfb8.Key) {
	for i := range s.sides {
		cipher := key.Decrypter()
		s.sides[i].cipher = &cipher
	}
	s.login.verifyToken, s.login.encryptedSecret = nil, nil
}

// decrypt returns data as a key would read it from the start of a stream; a nil key leaves it as it is.
func (t *trials) decrypt(key *cfb8.Key, data []byte) []byte {
	if key == nil {
		return data
	}
	t.sample = append(t.sample[:0], data...)
	cipher := key.Decrypter()
	cipher.Decrypt(t.sample, t.sample)
	return t.sample
}

// reportLocked ends a session that no secret opens.
func (s *Session) reportLocked(what string) {
	keys, at := s.tracker.Keys, s.backlog.events[0].at
	meant := keys.HasServerKey() && s.login.encryptedSecret != nil
	for candidate := range keys.Candidates(s.login.verifyToken, nil) {
		meant = meant || candidate.Meant
		break
	}
	if err := keys.RefreshError(); err != nil {
		what += fmt.Sprintf(" (a line of the key log was unusable: %v)", err)
	}
	switch {
	case meant:
		s.notify(WrongSecret, at, "%s, and no secret or key that was given opens it; each login has a secret of its own", what)
	case keys.Len() > 0 || keys.Following():
		s.notify(NoSecret, at, "%s, and the key log has no line for its login", what)
	case keys.HasServerKey():
		s.notify(NoSecret, at, "%s, and the server's key is of use only where the login was captured; give --secret or --keylog", what)
	default:
		s.notify(NoSecret, at, "%s: %s", what, secretAdvice)
	}
	s.finish()
}

// giveUp ends a connection that was not recognised, saying so where Minecraft was expected.
func (s *Session) giveUp() {
	switch size := s.backlog.len(); {
	case size == 0 || !s.handler.Prior().Likely:
	case s.looksEncrypted():
		s.reportLocked("the capture lacks this connection's start, and it looks encrypted")
	default:
		s.notify(NoHandshake, s.last, "the capture lacks this connection's start, and %d bytes of it were not recognised as Minecraft", size)
	}
	s.finish()
}

// looksEncrypted tests the backlog's latest bytes for being evenly spread, by Pearson's chi-squared.
func (s *Session) looksEncrypted() bool {
	var counts [256]int
	for _, data := range s.backlog.bytes {
		for _, b := range data[max(len(data)-maxSample/8, 0):] {
			counts[b]++
		}
	}
	n, squares := 0, 0
	for _, count := range counts {
		n, squares = n+count, squares+count*count
	}
	// With 255 degrees of freedom, chance exceeds 400 once in a hundred million.
	return n >= 64 && 256*squares/n-n < 400
}
