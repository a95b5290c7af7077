package render

import (
	"bytes"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/chattext"
	"github.com/mcdump/mcdump/internal/jsontext"
	"github.com/mcdump/mcdump/internal/meaning"
	"github.com/mcdump/mcdump/internal/spelling"
	"github.com/mcdump/mcdump/internal/terminal"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

const (
	// shownBytes is the longest run of bytes that is shown in hex, and not by its size.
	shownBytes = 16
	// shownElements is how many of a list's elements are shown.
	shownElements = 8
	// broadcast bounds the chat components that are remembered.
	broadcast = 4 << 10
)

// inline writes a packet's fields on one line, shortened to be read at a glance.
type inline struct {
	style Style
	// end is where in the text the rest of a packet's fields are left out.
	end int
	// ended says that the object being written has been cut short, at endedAt.
	ended    bool
	endedAt  int
	record   *analysis.Record
	notation codec.Notation
	// text holds a name before it is escaped.
	text []byte
	chat [16]struct{ component, text []byte }
}

func newInline(style Style) *inline {
	w := &inline{style: style}
	w.notation.Key = func(name, _ string) string { return string(w.appendName(nil, terminal.Printable(name))) }
	w.notation.Other = w.appendMember
	w.notation.Braces = true
	return w
}

// appendPacket appends a packet's error, fields and payload, with a space before each.
func (w *inline) appendPacket(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	w.record = r
	if p.Err != nil || p.Role() != layout.NoRole || p.Framing == protocol.Joined || p.Fields.Meaning() != "" {
		return w.appendUnusual(dst, r)
	}
	w.end = len(dst) + pipedFields
	return w.finish(w.notation.AppendMembers(dst, p.Fields))
}

func (w *inline) appendUnusual(dst []byte, r *analysis.Record) []byte {
	p := &r.Packet
	if p.Err != nil {
		dst = w.style.Paint(append(dst, ' '), terminal.Red, "error: "+terminal.Printable(p.Err.Error())+";")
	}
	if p.Framing == protocol.Joined {
		dst = fmt.Appendf(dst, " (joined from %s)", spelling.Count(p.Split.Parts, "part"))
	}
	w.end = len(dst) + pipedFields
	if p.Err == nil && p.Role() == layout.NoRole {
		if p.Fields.Meaning() != "" {
			dst = w.appendChatLine(dst, p.Fields)
		}
		return w.appendMembers(dst, p.Fields)
	}
	if p.Role() == layout.Handshake && int64(p.Table.Version.Protocol) == p.Fields.Field("protocolVersion").Int() {
		return w.appendHandshake(dst, r)
	}
	dst = w.appendMembers(dst, p.Fields)
	if p.Payload.Kind() != codec.Absent {
		dst = w.appendValue(w.appendName(dst, "payload"), p.Payload)
	}
	if p.PayloadErr != nil {
		reason := terminal.Printable(p.PayloadErr.Error())
		dst = w.style.Paint(append(dst, ' '), terminal.Yellow, "(not the channel's layout: "+reason+")")
	}
	if p.Err != nil {
		const shownRaw = 4 * shownBytes
		dst = w.appendName(dst, "raw")
		dst = terminal.Cut(jsontext.AppendHex(dst, p.Data[:min(len(p.Data), shownRaw+1)]), len(dst)+2*shownRaw)
	}
	return dst
}

// appendChatLine puts first what a reader wants of a player's message.
func (w *inline) appendChatLine(dst []byte, packet codec.Value) []byte {
	for field := range packet.Children() {
		if field.Meaning() != meaning.ChatLine {
			continue
		}
		var known bool
		w.text, known = w.record.View.AppendName(w.text[:0], packet, field)
		if known {
			return w.appendString(w.appendName(dst, "line"), w.text)
		}
	}
	return dst
}

func (w *inline) appendHandshake(dst []byte, r *analysis.Record) []byte {
	for field := range r.Packet.Fields.Children() {
		dst = w.appendMember(dst, r.Packet.Fields, field)
		if field.Name() == "protocolVersion" {
			dst = append(dst, " ("+r.Packet.Table.Version.Name()+")"...)
		}
	}
	return w.finish(dst)
}

func (w *inline) appendName(dst []byte, name string) []byte {
	dst = append(dst, ' ')
	dst = w.style.Set(dst, terminal.Faint)
	dst = append(dst, name...)
	dst = append(dst, '=')
	return w.style.Set(dst, terminal.Plain)
}

func (w *inline) appendMembers(dst []byte, object codec.Value) []byte {
	return w.finish(w.notation.AppendMembers(dst, object))
}

// finish ends an object, and leaves out all that follows the first member for which there was no room.
func (w *inline) finish(dst []byte) []byte {
	if w.ended {
		dst = append(dst[:w.endedAt], " …"...)
		w.ended = false
	}
	return dst
}

func (w *inline) appendMember(dst []byte, object, field codec.Value) []byte {
	switch kind := field.Kind(); {
	case w.ended || kind == codec.Absent:
		return dst
	case len(dst) > w.end:
		w.ended = true
		w.endedAt = len(dst)
		return dst
	case field.Meaning() != "":
		return w.appendMeaning(w.appendName(dst, field.Name()), object, field)
	case kind == codec.Object:
		dst = w.appendName(dst, field.Name())
		return jsontext.Bracket(w.finish(w.notation.AppendMembers(dst, field)), len(dst), '{', '}')
	}
	return w.appendValue(w.appendName(dst, field.Name()), field)
}

// appendMeaning appends a value with its name in brackets, or a chat component as its text.
func (w *inline) appendMeaning(dst []byte, parent, v codec.Value) []byte {
	if w.style.SNBT && v.Kind() == codec.NBT || v.Meaning() == meaning.ChatLine {
		return w.appendValue(dst, v)
	}
	if v.Meaning() == meaning.Packed {
		start, end := v.Span()
		return terminal.AppendOpaque(dst, end-start)
	}
	if v.Meaning() == meaning.Chat && v.Kind() == codec.String && v.Len() < broadcast {
		return w.appendString(dst, w.chatText(v.Bytes()))
	}
	var known bool
	w.text, known = w.record.View.AppendName(w.text[:0], parent, v)
	if !known {
		return w.appendValue(dst, v)
	}
	if v.Meaning() == meaning.Chat {
		return w.appendString(dst, w.text)
	}
	dst = append(w.appendValue(dst, v), ' ')
	start := len(dst)
	dst = w.appendString(dst, w.text)
	dst[start] = '('
	if dst[len(dst)-1] == '"' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, ')')
}

// chatText reads a JSON component once, however many players the server sends it to.
func (w *inline) chatText(component []byte) []byte {
	recent := &w.chat[xxhash.Sum64(component)%uint64(len(w.chat))]
	if !bytes.Equal(recent.component, component) {
		recent.component = append(recent.component[:0], component...)
		recent.text = chattext.AppendText(recent.text[:0], component)
	}
	return recent.text
}

func (w *inline) appendString(dst, text []byte) []byte {
	const shownText = 64
	return terminal.Cut(jsontext.AppendString(dst, text), max(w.end, len(dst)+shownText))
}

func (w *inline) appendValue(dst []byte, v codec.Value) []byte {
	start := len(dst)
	switch v.Kind() {
	case codec.Int, codec.Long:
		return jsontext.AppendInt(dst, v.Int())
	case codec.Object:
		return jsontext.Bracket(w.appendMembers(dst, v), start, '{', '}')
	case codec.List:
		return w.appendList(dst, v)
	case codec.Bytes:
		if v.Len() > shownBytes || v.Len() == 0 {
			return terminal.AppendOpaque(dst, v.Len())
		}
		return jsontext.AppendHex(dst, v.Bytes())
	case codec.String, codec.NBT:
		if root, isNBT := v.NBT(); isNBT && w.style.SNBT {
			w.text = root.AppendSNBT(w.text[:0])
			dst = terminal.AppendPrintable(dst, w.text)
		} else {
			dst = v.AppendJSON(dst, nil)
		}
		return terminal.Cut(dst, max(w.end, start+shownBytes))
	}
	return jsontext.Unquote(v.AppendJSON(dst, nil), start)
}

func (w *inline) appendList(dst []byte, list codec.Value) []byte {
	dst = append(dst, '[')
	shown := 0
	for element := range list.Children() {
		if shown > 0 {
			dst = append(dst, ' ')
		}
		if shown == shownElements || len(dst) > w.end {
			dst = append(dst, "… "...)
			dst = jsontext.AppendInt(dst, int64(list.Len()-shown))
			return append(dst, " more]"...)
		}
		if element.Meaning() != "" {
			dst = w.appendMeaning(dst, list, element)
		} else {
			dst = w.appendValue(dst, element)
		}
		shown++
	}
	return append(dst, ']')
}
