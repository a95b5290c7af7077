package render

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/filter"
	"github.com/mcdump/mcdump/internal/jsontext"
	"github.com/mcdump/mcdump/internal/terminal"
	"github.com/mcdump/mcdump/protocol/codec"
)

// NewCSV returns the Format that writes a row of the columns for each packet.
// Notices have no place among the rows, so it writes them to a stream of their own.
func (c *Columns) NewCSV(notices io.Writer) Format {
	w := &csv{cells: c.newCells(), notices: notices, table: newTable(Style{}), keys: map[string]string{}}
	w.notation.Key = func(name, _ string) string { return string(w.appendKey(nil, name)) }
	w.notation.Other = w.appendMember
	w.notation.Braces = true
	for _, column := range w.columns {
		last := len(w.groups) - 1
		if last < 0 || !w.groups[last].takes(column) {
			w.groups = append(w.groups, cellGroup{same: column.Sameness(), source: column.String()})
			last++
		}
		w.groups[last].same &= column.Sameness()
		w.groups[last].columns = append(w.groups[last].columns, column)
	}
	return w
}

type csv struct {
	cells
	groups   []cellGroup
	notation codec.Notation
	// keys holds the text before a member, by its name in the layouts.
	keys    map[string]string
	notices io.Writer
	table   *table
}

// A cellGroup is neighbouring columns whose text the same packets share.
type cellGroup struct {
	columns []*filter.Expr
	same    filter.Sameness
	// source is the first column's. One that no packets share has a group to itself.
	source  string
	run     runCache
	packets packetCache
}

func (g *cellGroup) takes(column *filter.Expr) bool {
	return g.same&column.Sameness() != 0
}

func (c *csv) Header(dst []byte) []byte {
	for _, column := range c.columns {
		dst = appendCSVText(dst, []byte(terminal.Printable(column.String())))
		dst = append(dst, ',')
	}
	return append(dst[:len(dst)-1], '\n')
}

func (c *csv) Append(dst []byte, r *analysis.Record) []byte {
	if r.Type == analysis.NoticeRecord {
		_, _ = c.notices.Write(c.table.Append(nil, r)) // the summary counts them too
	}
	if r.Type != analysis.PacketRecord {
		return dst
	}
	start := len(dst)
	for i := range c.groups {
		dst = c.appendGroup(dst, &c.groups[i], r)
	}
	if len(dst) == start+1 {
		return append(dst[:start], `""`+"\n"...) // readers skip an empty line
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func (c *csv) appendGroup(dst []byte, g *cellGroup, r *analysis.Record) []byte {
	switch {
	case g.same&filter.BySize != 0:
		dst, isKnown := g.packets.append(dst, &r.Packet)
		if isKnown {
			return dst
		}
		start := len(dst)
		dst = c.appendCells(dst, g.columns, r)
		g.packets.fill(&r.Packet, dst[start:])
		return dst
	case g.same&filter.BySegment != 0:
		if !g.run.holds(r) {
			g.run.text = c.appendCells(g.run.text, g.columns, r)
		}
		return append(dst, g.run.text...)
	}
	// Two of the usual columns need no evaluating.
	switch p := &r.Packet; {
	case p.Fields.Kind() != codec.Object: // as when it has yet to be decoded
	case g.source == "fields":
		return append(c.appendObject(dst, p.Fields), ',')
	case g.source == "error.message" && p.Err == nil:
		return append(dst, ',')
	}
	return c.appendCells(dst, g.columns, r)
}

// appendCells appends each column's cell, and a comma after it.
func (c *csv) appendCells(dst []byte, columns []*filter.Expr, r *analysis.Record) []byte {
	for _, column := range columns {
		v := c.value(column, r)
		switch field, _ := v.Source(); {
		case v.IsAbsent():
		case field.Kind() == codec.Object:
			dst = c.appendObject(dst, field)
		case v.IsFinite():
			dst = v.AppendJSON(dst)
		default:
			dst = appendCSVText(dst, c.textOf(v))
		}
		dst = append(dst, ',')
	}
	return dst
}

// appendObject appends JSON that is quoted as it is written.
func (c *csv) appendObject(dst []byte, object codec.Value) []byte {
	start := len(dst)
	dst = c.notation.AppendMembers(append(dst, '"'), object)
	if len(dst) == start+1 {
		return append(dst[:start], '{', '}')
	}
	dst[start+1] = '{'
	return append(dst, '}', '"')
}

func (c *csv) appendKey(dst []byte, name string) []byte {
	key, known := c.keys[name]
	if !known {
		key = string(appendQuoted([]byte{','}, jsontext.AppendString(nil, []byte(name)))) + ":"
		c.keys[name] = key
	}
	return append(dst, key...)
}

func (c *csv) appendMember(dst []byte, _, member codec.Value) []byte {
	if member.Kind() == codec.Absent {
		return dst
	}
	dst = c.appendKey(dst, member.Name())
	if member.Kind() == codec.Object {
		return jsontext.Bracket(c.notation.AppendMembers(dst, member), len(dst), '{', '}')
	}
	if kind := member.Kind(); kind == codec.Int || kind == codec.Bool {
		return member.AppendJSON(dst, nil)
	}
	c.raw = member.AppendJSON(c.raw[:0], &c.style)
	return appendQuoted(dst, c.raw)
}

// appendCSVText appends a cell that has no control characters. An apostrophe goes before whatever a
// spreadsheet would take for a formula.
func appendCSVText(dst, text []byte) []byte {
	quoted := bytes.ContainsAny(text, `",;`)
	if quoted {
		dst = append(dst, '"')
	}
	if startsFormula(text) {
		dst = append(dst, '\'')
	}
	dst = appendQuoted(dst, text)
	if quoted {
		dst = append(dst, '"')
	}
	return dst
}

// appendQuoted appends part of a cell. In many countries a semicolon begins another, and so may a formula.
func appendQuoted(dst, text []byte) []byte {
	for {
		end := bytes.IndexByte(text, ';') + 1
		if end == 0 {
			return appendDoublingQuotes(dst, text)
		}
		dst = appendDoublingQuotes(dst, text[:end])
		text = text[end:]
		if startsFormula(text) {
			dst = append(dst, '\'')
		}
	}
}

// appendDoublingQuotes writes each byte twice and keeps one or both, since JSON has too many quotes to branch on.
func appendDoublingQuotes(dst, text []byte) []byte {
	if bytes.IndexByte(text, '"') < 0 {
		return append(dst, text...)
	}
	at := len(dst)
	dst = slices.Grow(dst, 2*len(text))[:at+2*len(text)]
	for _, b := range text {
		dst[at+1], dst[at] = b, b
		at++
		if b == '"' {
			at++
		}
	}
	return dst[:at]
}

func startsFormula(text []byte) bool {
	if len(text) == 0 || text[0] >= 'A' && text[0] < utf8.RuneSelf {
		return false
	}
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
