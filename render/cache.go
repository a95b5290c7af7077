package render

import (
	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A runCache keeps the text that the packets of one segment share.
type runCache struct {
	at       capture.Stamp
	conn     *analysis.Conn
	player   string
	table    *codec.Table
	inferred bool
	text     []byte
}

// holds reports whether the text is this record's. If not, it empties it.
func (c *runCache) holds(r *analysis.Record) bool {
	p := &r.Packet.Context
	isSame := c.at == r.Stamp && c.conn == r.Conn && c.table == p.Table && c.inferred == p.Inferred
	// The server may name the player anew as the login ends.
	if isSame && (p.Table.State != layout.Login || c.player == r.Player) {
		return true
	}
	c.player = r.Player
	c.at = r.Stamp
	c.conn = r.Conn
	c.table = p.Table
	c.inferred = p.Inferred
	c.text = c.text[:0]
	return false
}

// A packetCache keeps the text that recent packets of one definition and one size share. Small packets have few sizes.
type packetCache [256]struct {
	def *codec.Packet
	// size and frameSize are the packets'.
	size, frameSize int32
	text            snippet
}

func (c *packetCache) place(p *protocol.Packet) uint8 { return uint8(p.Def.Serial*5 + p.Size) }

// append appends a packet's text, and reports whether that has been filled in.
func (c *packetCache) append(dst []byte, p *protocol.Packet) (out []byte, ok bool) {
	if p.Def == nil {
		return dst, false
	}
	e := &c[c.place(p)]
	if e.def != p.Def || int(e.size) != p.Size || int(e.frameSize) != len(p.Frame) {
		return dst, false
	}
	return e.text.appendTo(dst), true
}

func (c *packetCache) fill(p *protocol.Packet, text []byte) {
	if p.Def == nil || p.Def.Serial == 0 || len(text) > snippetRoom {
		return
	}
	e := &c[c.place(p)]
	e.def = p.Def
	e.size, e.frameSize = int32(p.Size), int32(len(p.Frame))
	e.text.set(text)
}

const snippetRoom = 112

// A snippet is a short text that is copied with all its room, which spares a call and a branch on its length.
type snippet struct {
	length int
	room   [snippetRoom]byte
}

func (s *snippet) set(text []byte) { s.length = copy(s.room[:], text) }

func (s *snippet) appendTo(dst []byte) []byte {
	at := len(dst)
	if cap(dst) < at+snippetRoom {
		return append(dst, s.room[:s.length]...)
	}
	*(*[snippetRoom]byte)(dst[at : at+snippetRoom : at+snippetRoom]) = s.room
	return dst[:at+s.length]
}
