package render

import (
	"encoding/binary"
	"strconv"

	"github.com/mcdump/mcdump/protocol/jsontext"
)

// A Style describes where text is going. The zero value suits a file or a pipe.
type Style struct {
	Color bool
	// Width is the terminal's, in columns, or 0.
	Width int
}

// A color is an escape sequence. These are the terminal's own colours, which suit light and dark alike.
type color string

const (
	plain  color = "\x1b[m"
	bold   color = "\x1b[1m"
	faint  color = "\x1b[2m"
	red    color = "\x1b[31m"
	green  color = "\x1b[32m"
	yellow color = "\x1b[33m"
	cyan   color = "\x1b[36m"
)

func (s Style) set(dst []byte, c color) []byte {
	if s.Color {
		return append(dst, c...)
	}
	return dst
}

func (s Style) paint(dst []byte, c color, text string) []byte {
	return s.set(append(s.set(dst, c), text...), plain)
}

// appendSize appends a number of bytes in decimal units, such as "12.1 kB".
func appendSize(dst []byte, size int64) []byte {
	if size < 1000 {
		return append(strconv.AppendInt(dst, size, 10), " B"...)
	}
	value, unit := float64(size)/1000, 0
	for ; value >= 999.95; unit++ {
		value /= 1000
	}
	return append(strconv.AppendFloat(dst, value, 'f', 1, 64), ' ', "kMGTPE"[unit], 'B')
}

const spaces = "                                        "

// padTo adds spaces until what follows dst[start] takes width bytes.
func padTo(dst []byte, start, width int) []byte {
	return append(dst, spaces[:max(width-(len(dst)-start), 0)]...)
}

// appendRight appends a number, aligned right in width columns, which are 1 to 8.
func appendRight(dst []byte, n int64, width int) []byte {
	const eightSpaces = 0x2020202020202020
	digits := 1
	for power := int64(10); n >= power && digits < width; power *= 10 {
		digits++
	}
	return jsontext.AppendInt(binary.LittleEndian.AppendUint64(dst, eightSpaces)[:len(dst)+width-digits], n)
}
