package capture

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
)

// A window starts small, since many files are only probed, and grows to a size at which
// reads are rare, and yet few of its bytes are left for another core when the reading moves on to that.
const (
	firstWindow = 8 << 10
	fullWindow  = 64 << 10
)

// A window is a buffered reader that lends out its buffer. Unlike bufio.Reader it grows
// to fit a record.
type window struct {
	src    io.Reader
	buf    []byte
	unread []byte // the part of buf that is read from src and not yet skipped
	err    error
}

// has reports whether n bytes are unread, and reads if need be. If not, err says why.
func (w *window) has(n int) bool { return len(w.unread) >= n || w.fill(n) }

func (w *window) skip(n int) { w.unread = w.unread[n:] }

func (w *window) fill(n int) bool {
	if w.err != nil {
		return false
	}
	// Bytes move only when the rest would not fit behind them.
	if len(w.unread) == 0 || cap(w.unread) < n {
		if len(w.buf) < max(fullWindow, 2*n) {
			w.buf = make([]byte, max(firstWindow, 2*len(w.buf), 2*n))
		}
		w.unread = w.buf[:copy(w.buf, w.unread)]
	}
	for len(w.unread) < n && w.err == nil {
		var got int
		got, w.err = w.src.Read(w.unread[len(w.unread):cap(w.unread)])
		w.unread = w.unread[:len(w.unread)+got]
	}
	return len(w.unread) >= n
}

// end says why has failed: io.ErrUnexpectedEOF if the input ends inside a record.
func (w *window) end() error {
	if errors.Is(w.err, io.EOF) && len(w.unread) > 0 {
		return io.ErrUnexpectedEOF
	}
	return w.err
}

// resync skips a damaged record, and all up to the next place where atRecord holds.
// atRecord can count on headerSize unread bytes.
func (w *window) resync(cause string, headerSize int, atRecord func() bool) *damage {
	lost := &damage{cause: cause}
	for {
		w.skip(1)
		lost.bytes++
		if !w.has(headerSize) {
			lost.bytes += int64(len(w.unread))
			w.unread = nil
			return lost
		}
		if atRecord() {
			return lost
		}
	}
}

// A damage is a stretch of a file that was skipped. Reading goes on after it.
type damage struct {
	cause string
	bytes int64
}

func (d *damage) Error() string { return d.cause }

// A byteOrder is a file's byte order. Unlike binary.ByteOrder its methods inline.
type byteOrder struct{ big bool }

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

// pair reads two numbers of 32 bits.
func (o byteOrder) pair(b *[8]byte) (first, second uint32) {
	word := binary.LittleEndian.Uint64(b[:])
	if o.big {
		word = bits.RotateLeft64(bits.ReverseBytes64(word), 32)
	}
	return uint32(word), uint32(word >> 32)
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}
