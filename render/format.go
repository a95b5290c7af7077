package render

import (
	"bytes"
	"io"
	"math"
	"slices"

	"github.com/mcdump/mcdump/analysis"
)

// A Format appends records as text. It caches, so it is for one goroutine.
type Format interface {
	// Header appends what comes before the first record.
	Header(dst []byte) []byte
	// Append appends the lines of one record.
	Append(dst []byte, r *analysis.Record) []byte
}

// Write decodes an input on all cores, and writes its records in order.
func Write(
	out io.Writer, input analysis.Input, options analysis.Options, newFormat func() Format,
) (analysis.Summary, error) {
	headed := false
	return analysis.Run(input, options, func() analysis.Worker {
		w := &writer{format: newFormat(), out: out, headed: &headed}
		if c, isCSV := w.format.(*csv); isCSV {
			w.noticesOut, c.notices = c.notices, &w.notices
		}
		return w
	})
}

// keptOutput is the largest buffer that outlives the batch that needed it.
const keptOutput = 8 << 20

type writer struct {
	format Format
	out    io.Writer
	text   []byte
	// growAt is the length of text at which it gets more room.
	growAt int
	headed *bool
	// notices holds those that a Format has for noticesOut, until their turn.
	notices    bytes.Buffer
	noticesOut io.Writer
}

// outputSizes are the steps in which a worker's room for text grows, since append's small ones would touch several
// times as much memory. Most batches fit in the second.
var outputSizes = [...]int{64 << 10, 2 << 20, 5 << 20, keptOutput}

func (w *writer) Add(r *analysis.Record) {
	if least := len(w.text) + r.Packet.Size; least >= w.growAt {
		w.grow(least)
	}
	w.text = w.format.Append(w.text, r)
}

func (w *writer) grow(least int) {
	for _, size := range outputSizes {
		w.growAt = size - size/8
		if least < w.growAt {
			w.text = append(make([]byte, 0, size), w.text...)
			return
		}
	}
	w.growAt = math.MaxInt
}

func (w *writer) Commit() error {
	err := w.writeText()
	_, _ = w.notices.WriteTo(w.noticesOut) // the summary counts them too
	w.notices.Reset()
	return err
}

func (w *writer) writeText() error {
	text := w.text
	w.text = text[:0]
	if cap(text) > keptOutput {
		w.text, w.growAt = nil, 0
	}
	if len(text) == 0 {
		return nil
	}
	if !*w.headed {
		*w.headed = true
		text = slices.Insert(text, 0, w.format.Header(nil)...)
	}
	_, err := w.out.Write(text)
	return err
}
