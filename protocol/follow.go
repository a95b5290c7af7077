package protocol

import (
	"bytes"
	"strings"

	"github.com/mcdump/mcdump/internal/shortframe"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/internal/frame"
	"github.com/mcdump/mcdump/protocol/internal/recovery"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/protocol/wire"
)

const (
	// maxTrigger bounds the size of a packet that changes the phase after login. Only those are inflated here.
	maxTrigger = 6
	// maxRunWeight cuts runs, so that a handler can share out heavy work.
	maxRunWeight = 256 << 10
	// keptPartial is the largest buffer for unfinished frames that a side keeps while it is empty.
	keptPartial = 64 << 10
	// alignedHabit is how many segments in a row must end with a frame for a sender to count as flushing each.
	alignedHabit = 3
)

// isLoneFrame reports whether a direction's next bytes are one short frame that changes nothing, and so need no
// splitting. Servers before 1.20.2, and all clients, send most frames so.
func (s *Session) isLoneFrame(dir layout.Direction, data []byte) bool {
	d, h := &s.sides[dir], &s.machine.halves[dir]
	id, size, isShort := shortframe.FormOf(h.Compressed).At(data, 0)
	return isShort && size == len(data) && !hasRole(h.table.ByID(int32(id))) &&
		d.skip == 0 && d.search == nil && len(d.partial) == 0 && s.candidates == nil && !s.isCareful(dir)
}

// accept takes a direction's next bytes, decrypted.
func (s *Session) accept(dir layout.Direction, data []byte, at Stamp) {
	if s.mode != following || s.awaitsCipher(dir) {
		// A packet just before these bytes started the cipher, so they have not been through it.
		s.feed(dir, data, at)
		return
	}
	d := &s.sides[dir]
	if d.skip > 0 {
		n := min(d.skip, len(data))
		d.skip -= n
		data = data[n:]
	}
	if d.search != nil {
		s.seek(dir, data, at)
		return
	}
	buffered := len(d.partial) > 0
	if buffered {
		d.partial = append(d.partial, data...)
		data = d.partial
	}
	rest := data[s.split(dir, data, at):]
	switch {
	case d.search != nil || s.awaitsCipher(dir):
		d.partial = nil
		s.accept(dir, rest, at)
	case len(rest) == 0:
		d.aligned = min(d.aligned+1, alignedHabit)
		d.partial = d.partial[:0]
		if cap(d.partial) > keptPartial {
			d.partial = nil
		}
	case !buffered || len(rest) < len(data):
		d.aligned = 0
		d.partial = append(d.partial[:0], rest...)
	}
}

// split passes on the whole frames at the start of data, and returns how many bytes it has dealt with.
// It stops early where the cipher starts, or a search.
func (s *Session) split(dir layout.Direction, data []byte, at Stamp) int {
	h := &s.machine.halves[dir]
	start := 0
	end := 0
	weight := 0
	careful := s.isCareful(dir)
	for {
		if !careful && s.candidates == nil {
			end = skipRoleless(h, data, end)
		}
		if end == len(data) {
			break
		}
		length, prefix := frame.Length(data[end:])
		if prefix < 0 {
			s.emitAsIs(dir, data[start:end], weight, at)
			start, weight = end, 0
			length, prefix = s.longLength(dir, data[end:], at)
		}
		next := end + prefix + length
		if prefix <= 0 || next > len(data) {
			break
		}
		notable := false
		if length > 0 {
			id, size := frame.Peek(data[end+prefix:next], h.Compressed)
			weight += size
			notable = careful || id == frame.DeflatedID && size <= maxTrigger ||
				s.candidates != nil && s.candidates.Wants(dir, id) || length <= 1+maxTrigger && steers(h, id)
		}
		if notable {
			s.emitAsIs(dir, data[start:end], weight, at)
			if !s.examine(dir, data[end:next], at) {
				return end
			}
			if s.awaitsCipher(dir) || s.sides[dir].search != nil {
				return next
			}
			start, weight = next, 0
			careful = s.isCareful(dir)
		} else if weight > maxRunWeight {
			s.emitAsIs(dir, data[start:next], weight, at)
			start, weight = next, 0
		}
		end = next
	}
	s.emitAsIs(dir, data[start:end], weight, at)
	return end
}

// skipRoleless passes over the short frames that have no role, as nearly all are, and returns where they end.
// It stands apart so that its loop has the registers.
//
//go:noinline
func skipRoleless(h *half, data []byte, at int) int {
	form := shortframe.FormOf(h.Compressed)
	table := h.table
	for {
		id, size, ok := form.At(data, at)
		if !ok || hasRole(table.ByID(int32(id))) {
			return at
		}
		at += size
	}
}

func steers(h *half, id int32) bool {
	def := h.table.ByID(id)
	return hasRole(def) && Steers(def.Role)
}

func hasRole(def *codec.Packet) bool { return def != nil && def.Role != layout.NoRole }

// isCareful reports whether each frame must be decoded before the next can be read.
func (s *Session) isCareful(dir layout.Direction) bool {
	d, h := &s.sides[dir], &s.machine.halves[dir]
	return h.State == layout.Login || h.switching || d.unsure && h.State != layout.Play || d.doubtful > 0
}

// longLength reads a length of more than three bytes. Unless a packet-size mod's frame may follow,
// it reports a bad frame, starts a search and returns a negative prefix.
func (s *Session) longLength(dir layout.Direction, data []byte, at Stamp) (length, prefix int) {
	d, h := &s.sides[dir], &s.machine.halves[dir]
	limit := s.tracker.decoder.limit()
	length, prefix = frame.LongLength(data, limit)
	if prefix == 0 {
		return 0, 0
	}
	if prefix > 0 && (d.long || s.told || s.tracker.trials.MayBeLongFrame(h.table, h.Compressed, data[prefix:], length)) {
		// It is judged again as bytes come, until its head is there.
		d.long = len(data) >= prefix+recovery.LongFrameHead && len(data) < prefix+length
		return length, prefix
	}
	const format = "a frame's length runs over three bytes (% x); the game would disconnect here"
	if claimed, size := wire.VarInt(data); size > 0 && int(claimed) > limit {
		s.notifyDir(dir, finding.BadFrame, at, 0, format+", and its %d bytes are over the limit of %d for a packet",
			data[:frame.MaxLengthSize], claimed, limit)
	} else {
		s.notifyDir(dir, finding.BadFrame, at, 0, format, data[:frame.MaxLengthSize])
	}
	d.search = &recovery.Search{From: 1}
	return 0, -1
}

// examine decodes one frame, passes it on, and follows its effect. It reports false, having done
// none of that, if the direction's phase has first to be searched for.
func (s *Session) examine(dir layout.Direction, whole []byte, at Stamp) bool {
	d := &s.sides[dir]
	m := &s.machine
	t := s.tracker
	p := &t.packet
	if s.mayHaveMissedOrders(dir) {
		d.search = &recovery.Search{AtFrame: true}
		return false
	}
	m.catchUp(&t.decoder, p, dir, whole)
	if s.candidates != nil {
		h := &m.halves[dir]
		s.useVersion(s.candidates.Narrow(&t.trials, h.table, h.Compressed, whole), at)
	}
	s.describe(&p.Context, dir)
	t.decoder.Identify(p, whole)
	t.decoder.Decode(p)
	state := p.Table.State
	if p.Err != nil && d.unsure && state != layout.Play {
		d.search = &recovery.Search{AtFrame: true}
		return false
	}
	if name := p.Fields.Field("username"); state == layout.Login && p.Err == nil && name.Len() > 0 {
		s.handler.Player(name.Text())
	}
	m.nameQuery(p)
	p.Inferred = p.Inferred || d.doubtful > 0
	d.doubtful = max(d.doubtful-len(whole), 0)
	d.confirmed = false
	s.emit(p.Context, whole, p.Size, at)
	s.follow(p)
	return true
}

// mayHaveMissedOrders reports whether the server may have changed the client's phase in bytes that the capture lacks.
func (s *Session) mayHaveMissedOrders(dir layout.Direction) bool {
	inLogin := s.machine.halves[dir].State == layout.Login && s.loginBegun
	return dir == layout.Serverbound && inLogin && !s.sides[dir].confirmed && s.isBlindTo(layout.Clientbound)
}

// isBlindTo reports whether a direction may have sent something before play that the capture lacks.
func (s *Session) isBlindTo(dir layout.Direction) bool {
	d := &s.sides[dir]
	return !s.told && (d.missed || !d.heard && !s.origin.Began[dir])
}

// follow gives a packet to the machine, and makes up for what the machine cannot have seen.
func (s *Session) follow(p *Packet) {
	m, dir := &s.machine, p.Table.Dir
	d := &s.sides[dir]
	if s.told && Steers(p.Role()) {
		return
	}
	if p.Table.State != layout.Login {
		d.unsure = d.unsure && p.Table.State != layout.Play
		m.follow(p)
		return
	}
	s.loginBegun = true
	s.noteLogin(p)
	m.OneWay = s.isBlindTo(layout.Serverbound)
	m.follow(p)
	if dir == layout.Serverbound && s.isBlindTo(layout.Clientbound) {
		// A server asks for options to be applied only to start the cipher.
		if p.Role() == layout.OptionsApplied {
			m.halves[dir].encrypted = true
		}
		if p.Role() == layout.Enter && s.exchangesX25519() {
			d.optionsMissed = true
			d.search = &recovery.Search{AtFrame: true}
		}
	}
	// The packets that carry options are too small for a direction that has lost its place to find.
	if m.Encrypted(dir) && s.sides[dir.Reverse()].search != nil && s.exchangesX25519() {
		m.setEncrypted(true)
	}
}

// noteLogin keeps what it takes to find a login's secret, and to make its keys.
func (s *Session) noteLogin(p *Packet) {
	login, transcript := &s.login, &s.login.Transcript
	copyOf := func(field string) []byte { return bytes.Clone(p.Fields.Field(field).Bytes()) }
	switch p.Role() {
	case layout.LoginStart:
		transcript.Username = strings.Clone(p.Fields.Field("username").Text())
	case layout.EncryptionRequest:
		login.VerifyToken = copyOf("verifyToken")
	case layout.EncryptionResponse:
		login.EncryptedSecret = copyOf("sharedSecret")
	case layout.KeyOffer:
		transcript.Salt = p.Fields.Field("salt").Int()
		transcript.ServerID = strings.Clone(p.Fields.Field("serverId").Text())
		transcript.ServerKey = copyOf("publicKey")
		transcript.Authenticate = p.Fields.Field("shouldAuthenticate").Bool()
	case layout.KeyAnswer:
		transcript.ClientKey = copyOf("publicKey")
		login.Signature = copyOf("signature")
	}
}

// describe sets how a direction's next frame is read.
func (s *Session) describe(c *Context, dir layout.Direction) {
	if assumed := s.sides[dir].assumed; assumed != nil {
		*c = *assumed
	} else {
		s.machine.describe(c, &s.machine.halves[dir])
	}
}

// emitAsIs passes on frames in their direction's present phase.
func (s *Session) emitAsIs(dir layout.Direction, frames []byte, weight int, at Stamp) {
	s.describe(&s.tracker.run.Context, dir)
	s.emitRun(frames, weight, at)
}

func (s *Session) emit(context Context, frames []byte, weight int, at Stamp) {
	s.tracker.run.Context = context
	s.emitRun(frames, weight, at)
}

func (s *Session) emitRun(frames []byte, weight int, at Stamp) {
	if len(frames) == 0 {
		return
	}
	run := &s.tracker.run
	run.At = at
	run.Bytes = frames
	run.Weight = len(frames) + weight
	s.handler.Frames(run)
}
