package protocol

import (
	"fmt"
	"slices"

	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/internal/cfb8"
	"github.com/mcdump/mcdump/protocol/internal/keyring"
	"github.com/mcdump/mcdump/protocol/internal/recovery"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A Tracker makes sessions, and holds the scratch space that they share. All are for one goroutine.
type Tracker struct {
	Config
	decoder Decoder
	packet  Packet
	run     Run
	trials  recovery.Trials
	plain   []byte
}

// NewTracker returns a Tracker.
func NewTracker(config Config) *Tracker {
	config = config.OrBuiltin()
	return &Tracker{
		Config:  config,
		decoder: Decoder{MaxPacketSize: config.MaxPacketSize},
		trials:  recovery.Trials{Catalog: config.Catalog},
	}
}

type mode uint8

const (
	greeting  mode = iota // waiting for the handshake
	holding               // collecting bytes until the version or the secret is known
	following             // passing frames on
	finished              // nothing more can be read
)

// A Session turns one connection's bytes into frames. It recognises the handshake, decrypts, follows the
// connection with a [Machine], and has recovery find its place where bytes are missing.
type Session struct {
	tracker *Tracker
	handler Handler
	origin  Origin
	mode    mode
	// opened says that the handler has heard of it, and told that Assume has taken the place of the machine.
	opened, told bool
	// reversed is 1 where the caller has the directions the wrong way round.
	reversed layout.Direction
	last     Stamp
	sides    [2]side
	machine  Machine

	// held is the input while greeting or holding.
	held *recovery.Hold
	// candidates are the versions that have so far fitted as well as an inferred one, or nil.
	candidates *recovery.Candidates
	// login is what was seen of the key exchange, and loginBegun says that the first login packet is past.
	login      keyring.Login
	loginBegun bool
	keys       [2]*cfb8.Key
}

// A side is one direction of a session.
type side struct {
	cipher *cfb8.Decrypter
	// partial is the start of a frame, and skip what remains of one that a gap cut.
	partial []byte
	skip    int
	// search is set while the next frame's place is unknown.
	search *recovery.Search
	// assumed is how to read, where the caller has said.
	assumed *Context
	// doubtful counts the next bytes whose frames would decode in another phase too.
	doubtful int
	// heard says that the side has sent bytes; missed, that it may have sent some before play that are lost.
	heard, missed bool
	// broken says that bytes of its own have been lost or passed over.
	broken bool
	// unsure says that a search chose the state, and that it has yet to lead into play.
	unsure bool
	// confirmed says that a search has just vouched for the next frame; long, that partial is a mod's long frame.
	confirmed, long bool
	// optionsMissed says that login ended with options that the capture lacks.
	optionsMissed bool
	// aligned counts the segments in a row that ended with a frame.
	aligned uint8
}

// NewSession returns the session of a new connection.
func (t *Tracker) NewSession(handler Handler, origin Origin) *Session {
	return &Session{
		tracker: t, handler: handler, origin: origin, held: new(recovery.Hold),
		machine: Machine{catalog: t.Catalog, forced: t.Version},
	}
}

// Feed takes the next bytes of a direction. It does not keep or change them.
func (s *Session) Feed(dir layout.Direction, data []byte, at Stamp) {
	s.last = at
	s.feed(dir^s.reversed, data, at)
}

func (s *Session) feed(dir layout.Direction, data []byte, at Stamp) {
	if len(data) == 0 {
		return
	}
	dir &= 1 // which spares checking each index
	if s.awaitsCipher(dir) {
		s.startCipher(dir)
	}
	switch s.mode {
	case greeting:
		s.held.Add(recovery.Event{At: at, Size: len(data), Dir: dir}, data)
		s.greet(false)
	case holding:
		s.held.Add(recovery.Event{At: at, Size: len(data), Dir: dir}, data)
		s.reconsider()
	case following:
		d := &s.sides[dir]
		d.heard = true
		if d.cipher != nil {
			t := s.tracker
			t.plain = slices.Grow(t.plain[:0], len(data))[:len(data)]
			d.cipher.Decrypt(t.plain, data)
			data = t.plain
		}
		if s.isLoneFrame(dir, data) {
			d.aligned = min(d.aligned+1, alignedHabit)
			s.emitAsIs(dir, data, 0, at)
			return
		}
		s.accept(dir, data, at)
	}
}

// awaitsCipher reports whether a direction's next byte is the first that is encrypted.
func (s *Session) awaitsCipher(dir layout.Direction) bool {
	return s.sides[dir].cipher == nil && s.machine.halves[dir].encrypted && s.mode == following
}

// startCipher begins to decrypt a direction, or to wait for its secret.
func (s *Session) startCipher(dir layout.Direction) {
	if s.keys[dir] == nil {
		s.hold(recovery.UnknownSecret)
		return
	}
	cipher := s.keys[dir].Decrypter()
	s.sides[dir].cipher = &cipher
}

// Lose tells the session that the next size bytes of a direction are missing. snapped blames the snap length.
func (s *Session) Lose(dir layout.Direction, size int, snapped bool, at Stamp) {
	s.last = at
	s.lose(recovery.Event{At: at, Size: size, Dir: dir ^ s.reversed, Gap: true, Snapped: snapped})
}

// Assume tells the session that the next byte fed in a direction begins a frame, and how to read that.
// The Context's table gives the true direction. From the first call on, the session guesses and decrypts
// nothing, and a direction changes only by another call.
func (s *Session) Assume(fed layout.Direction, c Context, at Stamp) {
	s.last = at
	if s.mode == greeting && s.held.Len() == 0 {
		s.mode = following
	}
	s.decide()
	if s.mode == finished {
		return
	}
	dir := c.Table.Dir
	if !s.opened {
		s.reversed = fed ^ dir
		s.machine.guess(c.Table.Version, c.Inferred)
		s.machine.enterBoth(c.Table.State)
		s.open(Opening{})
		if c.Inferred {
			s.notify(finding.VersionGuess, at, "the capture lacks this connection's handshake; it is read as %s (%d)",
				c.Table.Version.Name(), c.Table.Version.Protocol)
		}
	}
	s.endSearch(dir)
	s.told = true
	s.held, s.candidates = nil, nil
	s.machine.setEncrypted(false)
	s.machine.Enter(dir, c.Table.State, c.Compressed)
	s.sides[dir] = side{assumed: &c, heard: true}
}

// Waiting reports whether the session holds bytes back that the passing of time may release.
func (s *Session) Waiting() bool { return s.mode == holding }

// AwaitsSecret reports whether the session is Waiting for a line of a key log that is being followed.
func (s *Session) AwaitsSecret() bool { return s.mode == holding && s.held.AwaitsSecret() }

// Tick tells a Waiting session the capture's time.
func (s *Session) Tick(unixNano int64) {
	if s.mode == holding {
		s.last.UnixNano = max(s.last.UnixNano, unixNano)
		s.reconsider()
	}
}

// Done reports whether the session has no use for further bytes.
func (s *Session) Done() bool { return s.mode == finished }

// Buffered returns how much memory the session holds.
func (s *Session) Buffered() (size int) {
	if s.held != nil {
		size = s.held.Size()
	}
	return size + s.sides[0].buffered() + s.sides[1].buffered()
}

func (d *side) buffered() int { return cap(d.partial) + d.search.Size() }

// Shed makes the session give up the memory that it holds, at the cost of a frame or of a guess.
func (s *Session) Shed() {
	s.decide()
	for _, dir := range layout.Directions {
		d := &s.sides[dir]
		if held := len(d.partial); held > 0 {
			s.notifyDir(dir, finding.Limit, s.last, held,
				"a frame is passed over after %d bytes, since all connections together hold too many unfinished frames", held)
			s.abandon(dir, 0)
		} else if d.search != nil {
			d.search.Drop()
		}
		d.partial = nil
	}
}

// Close ends the session, and reports what is left over.
func (s *Session) Close() {
	s.decide()
	for _, dir := range layout.Directions {
		s.endSearch(dir)
		s.decide()
	}
	for _, dir := range layout.Directions {
		if held := len(s.sides[dir].partial); held > 0 && s.mode == following {
			s.notifyDir(dir, finding.Incomplete, s.last, held, "the stream ends %d bytes into a frame", held)
		}
	}
	s.finish()
}

// finish lets go of all that the session holds.
func (s *Session) finish() {
	*s = Session{tracker: s.tracker, handler: s.handler, mode: finished}
}

func (s *Session) open(opening Opening) {
	opening.Reversed = s.reversed != 0
	s.opened = true
	s.handler.Open(opening)
}

func (s *Session) notify(kind finding.Kind, at Stamp, format string, args ...any) {
	s.handler.Notice(finding.Finding{At: at, Kind: kind, Message: fmt.Sprintf(format, args...)})
}

func (s *Session) notifyDir(dir layout.Direction, kind finding.Kind, at Stamp, bytes int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	s.handler.Notice(finding.Finding{At: at, Kind: kind, Message: message, Dir: dir, Directed: true, Bytes: bytes})
}
