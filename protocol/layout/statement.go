package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/mcdump/mcdump/internal/grammar"
)

// The words that begin a statement about a subject.
const (
	aboutType      = "type"
	aboutPacket    = "packet"
	aboutChannel   = "channel"
	aboutIDs       = "ids"
	aboutMark      = "mark"
	aboutOfficial  = "official"
	aboutSnapshots = "snapshots"
	aboutDefine    = "define"
)

// A span is a run of versions, each end a name, a number, or empty for no limit.
type span struct{ first, last string }

// A statement defines or changes one subject in some versions.
type statement struct {
	place
	order int    // among all the statements and versions of its Set
	key   string // the subject, spelled as in the built-in files: "type Slot", "ids play clientbound"
	spans []span // none means every version
	// written marks a statement of a user's file, and hasSpans one whose spans were read before its head.
	written, hasSpans bool
	// format is that of its file. In a built-in file it is the one in which the statement came.
	format uint8
	// unread is the text still to be parsed: all of it while head is nil, and then the body.
	unread string
	*head
}

type head struct {
	about  string
	change bool
	name   string
	states []State // for a channel, none means any
	dirs   []Direction
	id     int32 // of a packet, or -1

	typ      *Type // a definition; an ID table is an Enum
	edits    []edit
	mark     Packet // its role and context
	marks    Marks
	official map[string]string
	form     *markForm
}

func (h *head) namesPacket() bool { return h.about == aboutPacket || h.about == aboutMark }

func tableKey(about string, state State, dir Direction) string {
	return about + " " + state.String() + " " + dir.String()
}

func packetKey(state State, dir Direction, name string) string {
	return tableKey(aboutPacket, state, dir) + " " + name
}

// marksKey is a second key of a "mark" statement, whose first is that of its table's roles.
func marksKey(state State, dir Direction, name string) string {
	return tableKey(aboutMark, state, dir) + " " + name
}

// keyOf cuts the key out of a built-in statement, at a fraction of the cost of parsing it.
func keyOf(text string) string {
	text = strings.TrimPrefix(text, "change ")
	words := 3
	switch text[0] {
	case aboutSnapshots[0], aboutDefine[0]:
		words = 1
	case aboutType[0], aboutChannel[0]:
		words = 2
	case aboutPacket[0]:
		words = 4
	}
	end := -1
	for range words {
		end += 1 + strings.IndexByte(text[end+1:], ' ')
	}
	return text[:end]
}

// head reads a statement up to its body.
func (p *parser) head(s *statement) {
	s.head = &head{change: p.accept("change"), id: -1}
	s.about = strings.ToLower(p.tok)
	allowed := []string{aboutType, aboutPacket, aboutChannel, aboutIDs, aboutMark,
		aboutOfficial, aboutSnapshots, aboutDefine}
	if s.change && !slices.Contains(allowed[:4], s.about) {
		p.unexpected("type, packet, channel or ids")
	} else if !slices.Contains(allowed, s.about) {
		p.unexpected("a statement (version, in, packet, type, channel, ids, change, mark, define, official or snapshots)")
	}
	p.next()
	switch s.about {
	case aboutDefine:
		s.key = s.about
	case aboutSnapshots:
		s.key = s.about
		s.name = p.name("the version that the snapshots are read with")
	case aboutType:
		if keywordKind(p.tok) != Ref {
			p.fail("%s is a built-in type, and cannot be defined", p.tok)
		}
		s.name = p.name("the type's name")
		s.key = aboutType + " " + s.name
	case aboutChannel:
		p.channelHead(s)
	default:
		p.tableHead(s)
	}
	if p.accept("in") {
		s.spans = p.spans()
	}
}

func (p *parser) channelHead(s *statement) {
	s.name = p.name("the channel's name")
	s.key = aboutChannel + " " + grammar.Quote(s.name)
	if state, err := ParseState(p.tok); err == nil {
		s.states = []State{state}
		p.next()
	}
	if dir, err := ParseDirection(p.tok); err == nil {
		s.dirs = []Direction{dir}
		p.next()
	}
}

func (p *parser) tableHead(s *statement) {
	state := p.state()
	dir, err := ParseDirection(p.tok)
	if err != nil {
		p.unexpected("clientbound or serverbound")
	}
	p.next()
	s.states, s.dirs = []State{state}, []Direction{dir}
	if _, ok := grammar.ParseNumber(p.tok); ok && s.about == aboutPacket && !s.change {
		s.id = int32(p.number("a packet's ID", 0, maxPacketID))
	}
	if s.namesPacket() {
		s.name = p.name("the packet's name")
	}
	if s.about == aboutPacket {
		s.key = packetKey(state, dir, s.name)
	} else {
		s.key = tableKey(s.about, state, dir)
	}
}

func (p *parser) state() State {
	state, err := ParseState(p.tok)
	if err != nil {
		p.unexpected("a state (handshaking, status, login, configuration or play)")
	}
	p.next()
	return state
}

func (p *parser) spans() []span {
	var spans []span
	for more := true; more; more = p.accept(",") {
		word := p.name("a version or a range such as 1.19..1.20.4")
		first, last, isRange := strings.Cut(word, "..")
		if !isRange {
			last = first
		}
		spans = append(spans, span{first, last})
	}
	return spans
}

func (p *parser) body(s *statement) {
	switch {
	case s.change:
		p.block(func() { s.edits = append(s.edits, p.edit()) })
	case s.about == aboutType:
		p.expect("=")
		s.typ = p.typ()
	case s.about == aboutIDs:
		s.typ = &Type{Kind: Enum, Names: p.names("ID", 0, maxPacketID)}
	case s.about == aboutSnapshots:
		s.typ = &Type{Kind: Enum, Names: p.names("snapshot", 0, math.MaxInt32)}
	case s.about == aboutMark:
		p.mark(&s.mark)
		s.marks = p.marks()
	case s.about == aboutDefine:
		s.form = p.markForm()
	case s.about == aboutOfficial:
		s.official = p.officialNames()
	default:
		p.skipLines()
		if p.tok != "{" && p.tok != "@" && p.tok != "!" {
			p.unexpected("the fields between { and }")
		}
		s.typ = p.typ()
		if s.typ.Kind != Struct {
			s.fail("expected the fields between { and }")
		}
	}
	p.endOfStatement()
}

func (p *parser) endOfStatement() {
	if p.tok != "\n" && p.tok != "" {
		p.unexpected("the end of the line")
	}
}

func (p *parser) mark(m *Packet) {
	m.Context = p.accept("context")
	if !m.Context && p.tok != "!" {
		p.role(m)
	}
}

func (p *parser) role(m *Packet) {
	role := slices.Index(roleNames[:], strings.ToLower(p.tok))
	if role <= 0 {
		p.unexpected("a !mark, context or a role (" + strings.Join(roleNames[1:], ", ") + ")")
	}
	p.next()
	m.Role = Role(role)
	if m.Role == Enter || m.Role == EnterBoth {
		m.Next = p.state()
	}
}

func (p *parser) officialNames() map[string]string {
	official := map[string]string{}
	p.block(func() {
		name := p.name("a packet's name")
		official[name] = name
		if p.accept("=") {
			official[name] = p.name("Mojang's name")
		}
	})
	return official
}

// readSpans parses no more of a built-in statement than its versions, if they follow its key. Most are for other
// versions than a run's.
func (s *statement) readSpans() {
	if s.head != nil || s.hasSpans {
		return
	}
	afterKey := strings.TrimPrefix(s.unread, "change ")[len(s.key):]
	rest, follow := strings.CutPrefix(afterKey, " in ")
	if !follow {
		s.readHead()
		return
	}
	p := parser{place: s.place, rest: rest}
	p.next()
	s.spans, s.hasSpans = p.spans(), true
}

// readHead parses the head of a built-in statement, if that is still to do.
func (s *statement) readHead() {
	if s.head == nil {
		p := parser{place: s.place, rest: s.unread}
		p.next()
		p.head(s)
		s.unread = s.unread[len(s.unread)-len(p.rest)-len(p.tok):]
	}
}

// readBody follows readHead.
func (s *statement) readBody() {
	if s.unread != "" {
		p := parser{place: s.place, rest: s.unread}
		p.next()
		p.body(s)
		s.unread = ""
	}
}
