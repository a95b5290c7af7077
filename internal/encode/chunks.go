package encode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// MaxRecordSize bounds one record's JSON. It has room for a packet of 64 MiB in hex.
	MaxRecordSize = 160 << 20

	chunkSize = 512 << 10
)

// A chunk is whole records, which one worker parses.
type chunk struct {
	text []byte
	// line is the first one's.
	line int
}

// A chunker cuts the input between records, without parsing them.
type chunker struct {
	input io.Reader
	rest  []byte
	line  int
}

// next returns io.EOF with the last chunk.
func (c *chunker) next() (chunk, error) {
	text := c.rest
	for {
		text = slices.Grow(text, max(chunkSize, len(text)/2))
		n, err := io.ReadFull(c.input, text[len(text):cap(text)])
		text = text[:len(text)+n]
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF
		}
		if err != nil {
			return chunk{text, c.line}, err
		}
		if end := lastBreak(text); end > 0 {
			whole := chunk{text[:end], c.line}
			c.rest = append(spareText.get(), text[end:]...)
			c.line += bytes.Count(whole.text, []byte{'\n'})
			return whole, nil
		}
		if len(text) > MaxRecordSize {
			return chunk{}, atLine(c.line, fmt.Errorf("no record ends its line within %d MiB", MaxRecordSize>>20))
		}
	}
}

// lastBreak returns the last line break between a } and a {, which valid JSON has only between records, or 0.
func lastBreak(text []byte) int {
	const space = " \t\r\n"
	for end := len(text); ; {
		end = bytes.LastIndexByte(text[:end], '\n')
		if end < 0 {
			return 0
		}
		before := bytes.TrimRight(text[:end], space)
		after := bytes.TrimLeft(text[end:], space)
		if bytes.HasSuffix(before, []byte{'}'}) && bytes.HasPrefix(after, []byte{'{'}) {
			return end
		}
		end = len(before)
	}
}
