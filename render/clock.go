package render

import (
	"time"

	"github.com/mcdump/mcdump/internal/jsontext"
)

const secondLayout = "2006-01-02T15:04:05"

// A clock writes RFC 3339 times, and formats the date only when the second changes.
type clock struct {
	// start and end bound the second that text has, in nanoseconds.
	start, end int64
	text       [len(secondLayout)]byte
}

func (c *clock) append(dst []byte, unixNano int64) []byte {
	if unixNano < c.start || unixNano >= c.end {
		c.set(unixNano)
	}
	dst = append(dst, c.text[:]...)
	return append(jsontext.AppendNanoseconds(dst, uint32(unixNano-c.start)), 'Z')
}

func (c *clock) set(unixNano int64) {
	t := time.Unix(0, unixNano).UTC()
	c.start = unixNano - int64(t.Nanosecond())
	c.end = c.start + int64(time.Second)
	t.AppendFormat(c.text[:0], secondLayout)
}
