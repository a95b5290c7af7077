package render

import (
	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/expand"
	"github.com/mcdump/mcdump/internal/jsontext"
	"github.com/mcdump/mcdump/internal/packetjson"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/protocol/layout"
)

// NewJSON returns the Format that writes one compact object a line, as docs/json.md describes. Of the style it takes
// only SNBT. With expanded, it adds keys that say what values stand for, which needs Options.Names.
func NewJSON(style Style, expanded bool) Format {
	j := &jsonLines{style: codec.JSONStyle{SNBT: style.SNBT}}
	if expanded {
		j.style.Annotate = j.expander.AppendKeys
	}
	return j
}

type jsonLines struct {
	style    codec.JSONStyle
	expander expand.Expander
	clock    clock
	run      runCache
	packets  packetCache
	unmodded unmodded
	// readings holds the last of each direction.
	readings [2]struct {
		reading
		text snippet
	}
}

func (*jsonLines) Header(dst []byte) []byte { return dst }

func (j *jsonLines) Append(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	if r.Type != analysis.PacketRecord {
		return j.appendEvent(dst, r)
	}
	if j.run.holds(r) {
		if len(j.run.text) == 0 {
			j.run.text = j.appendRun(j.run.text, r)
		}
		dst = append(dst, j.run.text...)
	} else {
		dst = j.appendRun(dst, r) // it is not kept yet, since a segment often has one packet
	}
	dst, isKnown := j.packets.append(dst, p)
	if !isKnown {
		dst = j.appendIdentity(dst, p)
	}
	if j.style.Annotate != nil {
		j.expander.View = r.View
	}
	if p.Err != nil || p.Role() != layout.NoRole || p.Mods != nil || p.Withheld != "" {
		return append(j.appendUnusual(dst, p), '}', '\n')
	}
	return append(j.appendFields(dst, p), '}', '\n')
}

func (j *jsonLines) appendEvent(dst []byte, r *analysis.Record) []byte {
	switch r.Type {
	case analysis.OpenRecord:
		dst = j.appendStart(dst, "open", r)
		dst = jsontext.AppendAddress(dst, "client", r.Conn.Client)
		dst = jsontext.AppendAddress(dst, "server", r.Conn.Server)
		dst = jsontext.AppendAddress(dst, "forwardedFor", r.Conn.ForwardedFor)
	case analysis.NoticeRecord:
		dst = appendNotice(j.appendStart(dst, "notice", r), &r.Notice)
	case analysis.CloseRecord:
		dst = jsontext.AppendText(j.appendStart(dst, "close", r), "reason", r.Ending.String())
	}
	return append(dst, '}', '\n')
}

func appendNotice(dst []byte, notice *finding.Finding) []byte {
	if notice.Directed {
		dst = jsontext.AppendText(dst, "dir", notice.Dir.String())
	}
	dst = jsontext.AppendText(dst, "kind", string(notice.Kind))
	dst = jsontext.AppendText(dst, "message", notice.Message)
	if notice.Bytes > 0 {
		dst = jsontext.AppendNumber(dst, "bytes", int64(notice.Bytes))
	}
	return dst
}

func (j *jsonLines) appendStart(dst []byte, recordType string, r *analysis.Record) []byte {
	dst = append(dst, `{"type":"`...)
	dst = append(dst, recordType...)
	dst = append(dst, `","time":"`...)
	dst = append(j.clock.append(dst, r.UnixNano), '"')
	return appendConn(dst, r.Conn)
}

func appendConn(dst []byte, c *analysis.Conn) []byte {
	if c == nil {
		return dst
	}
	return jsontext.AppendInt(append(dst, `,"conn":`...), int64(c.ID))
}

// appendRun appends the keys that the packets of one segment share.
func (j *jsonLines) appendRun(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	dst = j.clock.append(append(dst, `{"type":"packet","time":"`...), r.UnixNano)
	dst = jsontext.AppendInt(append(dst, `","frame":`...), r.Record)
	dst = appendConn(dst, r.Conn)
	last := &j.readings[p.Table.Dir&1]
	if now := (reading{p.Table, p.Protocol, p.Unnumbered, p.Inferred}); now != last.reading {
		last.reading = now
		start := len(dst)
		dst = j.appendReading(dst, now)
		last.text.set(dst[start:])
		return dst
	}
	return last.text.appendTo(dst)
}

// A reading is what a record says of how its packet was read. Its text must fit a snippet, and has at most 96 bytes.
type reading struct {
	table                *codec.Table
	protocol             int32
	unnumbered, inferred bool
}

func (j *jsonLines) appendReading(dst []byte, r reading) []byte {
	dst = jsontext.AppendText(dst, "dir", r.table.Dir.String())
	dst = jsontext.AppendText(dst, "state", r.table.State.String())
	if !r.unnumbered {
		dst = jsontext.AppendNumber(dst, "protocol", int64(r.protocol))
	}
	if r.inferred {
		dst = append(dst, `,"inferred":true`...)
	}
	if j.style.SNBT {
		dst = append(dst, `,"nbt":"snbt"`...)
	}
	return dst
}

// appendIdentity appends the keys that name a packet, up to the value of its fields.
func (j *jsonLines) appendIdentity(dst []byte, p *protocol.Packet) []byte {
	start := len(dst)
	dst = packetjson.AppendIdentity(dst, p)
	dst = jsontext.AppendNumber(dst, "wireSize", int64(len(p.Frame)))
	dst = jsontext.AppendKey(dst, "fields")
	j.packets.fill(p, dst[start:])
	return dst
}

func (j *jsonLines) appendFields(dst []byte, p *protocol.Packet) []byte {
	if p.Fields.Kind() == codec.Absent {
		return append(dst, '{', '}')
	}
	return p.Fields.AppendJSON(dst, &j.style)
}

// appendUnusual appends the fields, and the keys that few packets have.
func (j *jsonLines) appendUnusual(dst []byte, p *protocol.Packet) []byte {
	dst = j.appendFields(dst, p)
	if p.Withheld != "" {
		dst = jsontext.AppendText(dst, "withheld", p.Withheld)
	}
	if p.Payload.Kind() != codec.Absent {
		dst = p.Payload.AppendJSON(jsontext.AppendKey(dst, "payload"), &j.style)
	}
	if p.PayloadErr != nil {
		dst = packetjson.AppendError(dst, "payloadError", p.PayloadErr)
	}
	if p.Mods != nil {
		dst = appendModded(dst, p)
	}
	if p.Err != nil {
		dst = packetjson.AppendError(dst, "error", p.Err)
	}
	if p.Err != nil || p.Mods != nil && j.unmodded.differs(p) {
		dst = append(jsontext.AppendKey(dst, "raw"), '"')
		dst = append(jsontext.AppendHex(dst, p.Data), '"')
	}
	return dst
}
