package render

import (
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/jsontext"
	"github.com/mcdump/mcdump/internal/terminal"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/layout"
)

const (
	timeWidth, connWidth, sizeWidth = 8, 4, 6
	// Below wideTerminal, the state and packet columns give way to the fields.
	wideTerminal = 120
	// pipedFields is about how many bytes of fields a row holds when no terminal limits it.
	pipedFields = 1000

	clockLayout = "15:04:05.000"
)

type table struct {
	style                 Style
	stateWidth, nameWidth int
	fields                *inline
	run                   runCache
	packets               packetCache
}

// NewTable returns the Format that writes one row for each record, in fixed columns.
func NewTable(style Style) Format { return newTable(style) }

func newTable(style Style) *table {
	t := &table{style: style, stateWidth: len("configuration"), nameWidth: 26, fields: newInline(style)}
	if t.isNarrow() {
		t.stateWidth, t.nameWidth = len("config"), 20
	}
	return t
}

func (t *table) isNarrow() bool { return t.style.Width > 0 && t.style.Width < wideTerminal }
func (t *table) showsIDs() bool { return !t.style.Players || !t.isNarrow() }

func (t *table) Header(dst []byte) []byte { return t.appendHeader(dst, " FIELDS") }

func (t *table) appendHeader(dst []byte, last string) []byte {
	start := len(dst)
	heads := fmt.Sprintf("%*s %*s ", timeWidth, "TIME", connWidth, "CONN")
	if t.style.Zone != nil {
		heads = spaces[:len(clockLayout)-timeWidth] + heads
	}
	heads += string(t.appendPlayer(nil, "PLAYER"))
	heads += fmt.Sprintf("DIR %-*s ", t.stateWidth, "STATE")
	if t.showsIDs() {
		heads += "ID   "
	}
	heads += fmt.Sprintf("%-*s %*s%s", t.nameWidth, "PACKET", sizeWidth, "SIZE", last)
	return t.endRow(t.style.Paint(dst, terminal.Bold, heads), start)
}

func (t *table) Append(dst []byte, r *analysis.Record) []byte {
	start := len(dst)
	if r.Type != analysis.PacketRecord {
		// These rows are left to wrap, since a notice ends with what to do about it.
		return append(t.appendEvent(dst, r), '\n')
	}
	dst = t.appendHead(dst, r)
	dst = t.fields.appendPacket(dst, r)
	if t.style.Width == 0 {
		return append(dst, '\n')
	}
	return t.endRow(dst, start)
}

func (t *table) endRow(dst []byte, start int) []byte {
	if width := t.style.Width; width > 0 && len(dst)-start > width {
		dst = append(dst[:start], ansi.Truncate(string(dst[start:]), width, "…")...)
	}
	return append(dst, '\n')
}

func (t *table) appendTimeAndConn(dst []byte, r *analysis.Record) []byte {
	dst = t.style.Set(dst, terminal.Faint)
	if t.style.Zone != nil {
		dst = r.Time().In(t.style.Zone).AppendFormat(dst, clockLayout)
	} else {
		dst = appendElapsed(dst, r.Elapsed)
	}
	dst = append(t.style.Set(dst, terminal.Plain), ' ')
	if r.Conn == nil {
		dst = append(dst, spaces[:connWidth]...)
	} else {
		dst = appendRight(dst, int64(r.Conn.ID), connWidth)
	}
	return t.appendPlayer(append(dst, ' '), r.Player)
}

func (t *table) appendPlayer(dst []byte, name string) []byte {
	if !t.style.Players {
		return dst
	}
	width := 16
	if t.isNarrow() {
		width = 8
	}
	name = ansi.Truncate(terminal.Printable(name), width, "…")
	dst = append(dst, name...)
	return append(dst, spaces[:width+1-ansi.StringWidth(name)]...)
}

func appendElapsed(dst []byte, elapsed time.Duration) []byte {
	millis := elapsed.Milliseconds()
	if millis < 0 {
		return fmt.Appendf(dst, "%*.3f", timeWidth, elapsed.Seconds())
	}
	dst = appendRight(dst, millis/1000, timeWidth-len(".000"))
	point := len(dst)
	dst = jsontext.AppendInt(dst, 1000+millis%1000)
	dst[point] = '.'
	return dst
}

func (t *table) appendArrow(dst []byte, dir layout.Direction) []byte {
	colors := [...]terminal.Color{layout.Serverbound: terminal.Green, layout.Clientbound: terminal.Cyan}
	return append(t.style.Paint(dst, colors[dir], terminal.Arrow(dir)), ' ')
}

// appendHead appends a packet's columns up to its fields.
func (t *table) appendHead(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	if !t.run.holds(r) {
		t.run.text = t.appendRun(t.run.text, r)
	}
	dst = append(dst, t.run.text...)
	dst, isKnown := t.packets.append(dst, p)
	if !isKnown {
		start := len(dst)
		dst = t.appendIdentity(dst, p)
		t.packets.fill(p, dst[start:])
	}
	if p.Withheld != "" {
		dst = t.style.Paint(dst, terminal.Yellow, " (arrived; "+p.Withheld+")")
	}
	return dst
}

// appendRun appends the columns that the packets of one segment share.
func (t *table) appendRun(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	dst = t.appendTimeAndConn(dst, r)
	dst = t.appendArrow(dst, p.Table.Dir)
	state := p.Table.State.String()
	if len(state) > t.stateWidth {
		state = [...]string{layout.Handshaking: "hello", layout.Configuration: "config"}[p.Table.State]
	}
	dst = padTo(append(dst, state...), len(dst), t.stateWidth+1)
	// A question mark before the ID says that the layouts are a guess.
	if p.Inferred {
		dst[len(dst)-1] = '?'
	}
	return dst
}

// appendIdentity appends a packet's ID, name and size.
func (t *table) appendIdentity(dst []byte, p *protocol.Packet) []byte {
	start := len(dst)
	if t.showsIDs() {
		if p.ID != protocol.NoID {
			dst = terminal.AppendID(dst, p.ID)
		}
		dst = append(padTo(dst, start, len("0x00")), ' ')
	}
	dst = t.style.Set(dst, terminal.Bold)
	start = len(dst)
	if p.Def != nil {
		dst = terminal.AppendPrintable(dst, []byte(p.Def.Name))
	} else {
		dst = append(dst, "(unknown)"...)
	}
	dst = padTo(dst, len(dst)-utf8.RuneCount(dst[start:]), t.nameWidth)
	dst = append(t.style.Set(dst, terminal.Plain), ' ')
	return appendRight(dst, int64(p.Size), sizeWidth)
}

func (t *table) appendEvent(dst []byte, r *analysis.Record) []byte {
	dst = t.appendTimeAndConn(dst, r)
	switch c := r.Conn; {
	case r.Type == analysis.CloseRecord:
		return t.style.Paint(dst, terminal.Faint, r.Ending.String())
	case r.Type == analysis.NoticeRecord:
		if r.Notice.Directed {
			dst = t.appendArrow(dst, r.Notice.Dir)
		}
		return t.style.Paint(dst, terminal.Yellow, string(r.Notice.Kind)+": "+terminal.Printable(r.Notice.Message))
	case !c.Client.IsValid():
		return t.style.Paint(dst, terminal.Bold, "a recording")
	default:
		dst = c.Client.AppendTo(t.style.Set(dst, terminal.Bold))
		dst = c.Server.AppendTo(append(dst, " → "...))
		if c.ForwardedFor.IsValid() {
			dst = jsontext.AppendEndpoint(append(dst, ", forwarded for "...), c.ForwardedFor)
		}
		return t.style.Set(dst, terminal.Plain)
	}
}
