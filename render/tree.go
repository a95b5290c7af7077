package render

import (
	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/outline"
)

// NewTree returns the Format that writes each packet as a heading and a line for each value, with its type.
func NewTree(style Style) Format {
	return &tree{table: newTable(style), outline: outline.Outline{Style: style}}
}

// NewHex returns the Format that writes each packet as its bytes, each beside the line that it belongs to.
// It takes less memory with [analysis.Options.Wordy].
func NewHex(style Style) Format {
	return &tree{table: newTable(style), outline: outline.Outline{Style: style}, hex: true}
}

type tree struct {
	table   *table
	outline outline.Outline
	hex     bool
}

func (t *tree) Header(dst []byte) []byte { return t.table.appendHeader(dst, "") }

func (t *tree) Append(dst []byte, r *analysis.Record) []byte {
	if r.Type != analysis.PacketRecord {
		return t.table.Append(dst, r)
	}
	dst = t.table.appendHead(dst, r)
	if t.hex {
		dst = t.outline.AppendHex(dst, r)
	} else {
		dst = t.outline.AppendTree(dst, r)
	}
	return append(dst, '\n')
}
