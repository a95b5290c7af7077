package render

import "github.com/mcdump/mcdump/analysis"

// A Tree writes each packet as a heading and a line for each value, with its type.
type Tree struct {
	table   *Table
	outline Outline
}

// NewTree returns a Tree.
func NewTree(style Style) *Tree { return &Tree{table: NewTable(style)} }

// Header implements Format.
func (t *Tree) Header(dst []byte) []byte { return t.table.appendHeader(dst, "") }

// Append implements Format.
func (t *Tree) Append(dst []byte, r *analysis.Record) []byte {
	if r.Type != analysis.PacketRecord {
		return t.table.Append(dst, r)
	}
	dst = t.appendHeading(dst, r)
	for i := range t.outline.Lines {
		if kind := t.outline.Lines[i].Kind; kind == FieldLine || kind == ProblemLine {
			dst = t.appendLine(append(dst, spaces[:4]...), i)
		}
	}
	return dst
}

func (t *Tree) appendHeading(dst []byte, r *analysis.Record) []byte {
	t.outline.Set(r)
	return append(t.table.appendHead(dst, r), '\n')
}

func (t *Tree) appendLine(dst []byte, index int) []byte {
	// Indentation stops growing, so that deep nesting cannot multiply the output.
	dst = append(dst, spaces[:min(2*t.outline.Lines[index].Depth, len(spaces))]...)
	return append(t.outline.AppendLine(dst, t.table.style, index), '\n')
}
