package render

import (
	"net/netip"
	"time"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/jsontext"
)

// JSON writes one compact object a line, as docs/json.md describes. The zero value is ready for use.
type JSON struct {
	// Expand adds keys that say what values stand for. It needs Options.Names.
	Expand bool

	expander expander
	clock    clock
	run      runCache
	packets  packetCache
}

// Header appends nothing.
func (*JSON) Header(dst []byte) []byte { return dst }

// Append implements Format.
func (j *JSON) Append(dst []byte, r *analysis.Record) []byte {
	switch r.Type {
	case analysis.PacketRecord:
		dst = j.appendPacket(dst, r)
	case analysis.OpenRecord:
		dst = j.appendStart(dst, "open", r)
		dst = appendAddress(dst, "client", r.Conn.Client)
		dst = appendAddress(dst, "server", r.Conn.Server)
		dst = appendAddress(dst, "forwardedFor", r.Conn.ForwardedFor)
	case analysis.NoticeRecord:
		if dst = j.appendStart(dst, "notice", r); r.Notice.Directed {
			dst = appendText(dst, "dir", r.Notice.Dir.String())
		}
		if dst = appendText(appendText(dst, "kind", string(r.Notice.Kind)), "message", r.Notice.Message); r.Notice.Bytes > 0 {
			dst = appendNumber(dst, "bytes", int64(r.Notice.Bytes))
		}
	case analysis.CloseRecord:
		dst = appendText(j.appendStart(dst, "close", r), "reason", r.Ending.String())
	}
	return append(dst, '}', '\n')
}

func appendKey(dst []byte, key string) []byte {
	return append(append(append(dst, ',', '"'), key...), '"', ':')
}

func appendText(dst []byte, key, text string) []byte {
	return jsontext.AppendString(appendKey(dst, key), []byte(text))
}

func appendNumber(dst []byte, key string, n int64) []byte {
	return jsontext.AppendInt(appendKey(dst, key), n)
}

func appendAddress(dst []byte, key string, address netip.AddrPort) []byte {
	if !address.IsValid() {
		return dst
	}
	return append(address.AppendTo(append(appendKey(dst, key), '"')), '"')
}

func (j *JSON) appendStart(dst []byte, recordType string, r *analysis.Record) []byte {
	dst = append(append(append(dst, `{"type":"`...), recordType...), `","time":"`...)
	dst = append(j.clock.append(dst, r.UnixNano), '"')
	if r.Type == analysis.PacketRecord {
		dst = jsontext.AppendInt(append(dst, `,"frame":`...), r.Record)
	}
	if r.Conn != nil {
		dst = jsontext.AppendInt(append(dst, `,"conn":`...), int64(r.Conn.ID))
	}
	return dst
}

func (j *JSON) appendPacket(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	if !j.run.holds(r) {
		text := append(j.appendStart(j.run.text[:0], "packet", r), `,"dir":"`...)
		text = append(append(text, p.Table.Dir.String()...), `","state":"`...)
		if text = append(append(text, p.Table.State.String()...), '"'); !p.Unnumbered {
			text = jsontext.AppendInt(append(text, `,"protocol":`...), int64(p.Protocol))
		}
		if p.Inferred {
			text = append(text, `,"inferred":true`...)
		}
		j.run.text = text
	}
	identity := j.packets.get(p)
	if identity == nil {
		identity = j.packets.fill(p, jsonIdentity(p))
	}
	dst = append(append(dst, j.run.text...), identity...)
	dst = jsontext.AppendInt(dst, int64(p.Size))
	dst = jsontext.AppendInt(append(dst, `,"wireSize":`...), int64(len(p.Frame)))
	var annotate codec.Annotator
	if j.Expand {
		annotate = j.expander.annotator(r.View)
	}
	if dst = append(dst, `,"fields":`...); p.Fields.Kind() == codec.Absent {
		dst = append(dst, '{', '}')
	} else {
		dst = p.Fields.AppendJSON(dst, annotate)
	}
	if p.Payload.Kind() != codec.Absent {
		dst = p.Payload.AppendJSON(appendKey(dst, "payload"), annotate)
	}
	if p.PayloadErr != nil {
		dst = appendError(dst, "payloadError", p.PayloadErr)
	}
	if p.Err != nil {
		dst = append(appendKey(appendError(dst, "error", p.Err), "raw"), '"')
		dst = append(jsontext.AppendHex(dst, p.Data), '"')
	}
	return dst
}

// jsonIdentity returns the keys that name a packet, up to the value of its size.
func jsonIdentity(p *protocol.Packet) (text []byte) {
	if p.ID != protocol.NoID {
		text = appendNumber(text, "id", int64(p.ID))
	}
	if p.Def != nil {
		if text = appendText(text, "name", p.Def.Name); p.Def.Official != "" {
			text = appendText(text, "official", p.Def.Official)
		}
	}
	return appendKey(text, "size")
}

func appendError(dst []byte, key string, e *codec.Error) []byte {
	dst = append(append(append(appendKey(dst, key), `{"kind":"`...), e.Kind...), '"')
	dst = appendText(appendText(dst, "message", e.Message), "field", e.Field)
	return append(appendNumber(dst, "offset", int64(e.Offset)), '}')
}

// A clock writes RFC 3339 times, and formats the date only when the second changes.
type clock struct {
	second int64
	text   []byte
}

func (c *clock) append(dst []byte, unixNano int64) []byte {
	const nanos = int64(time.Second)
	if unixNano < 0 {
		return time.Unix(0, unixNano).UTC().AppendFormat(dst, time.RFC3339Nano)
	}
	if second := unixNano / nanos; second != c.second || c.text == nil {
		c.second, c.text = second, time.Unix(second, 0).UTC().AppendFormat(c.text[:0], "2006-01-02T15:04:05")
	}
	dst = append(dst, c.text...)
	if fraction := unixNano % nanos; fraction != 0 {
		// The leading 1 keeps the zeros, and makes way for the point.
		point := len(dst)
		dst = jsontext.AppendInt(dst, nanos+fraction)
		for dst[point] = '.'; dst[len(dst)-1] == '0'; {
			dst = dst[:len(dst)-1]
		}
	}
	return append(dst, 'Z')
}
