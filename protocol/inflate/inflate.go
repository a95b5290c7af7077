// Package inflate decompresses packets, whose inflated size is known beforehand.
package inflate

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
)

// The errors of Zlib. After ErrLong, ErrChecksum and ErrTrailing, dst is full.
var (
	ErrCorrupt  = errors.New("the zlib stream is corrupt")
	ErrShort    = errors.New("the zlib stream holds fewer bytes than declared")
	ErrLong     = errors.New("the zlib stream holds more bytes than declared")
	ErrChecksum = errors.New("the zlib stream's checksum is wrong")
	ErrTrailing = errors.New("bytes follow the end of the zlib stream")
)

// Inflater holds the memory that inflating needs. The zero value is ready. It is not safe for concurrent use.
type Inflater struct {
	source bytes.Reader
	reader io.ReadCloser
	extra  [1]byte
}

// Zlib fills dst exactly from the zlib stream in src. Like the game, it accepts a stream that stops
// unfinished once dst is full.
func (z *Inflater) Zlib(dst, src []byte) error {
	z.source.Reset(src)
	var err error
	if resetter, ok := z.reader.(zlib.Resetter); ok {
		err = resetter.Reset(&z.source, nil)
	} else {
		z.reader, err = zlib.NewReader(&z.source)
	}
	if err != nil {
		return ErrCorrupt
	}
	for len(dst) > 0 && err == nil {
		var n int
		n, err = z.reader.Read(dst)
		dst = dst[n:]
	}
	if err == nil {
		if _, err = io.ReadFull(z.reader, z.extra[:]); err == nil {
			return ErrLong
		}
	}
	switch {
	case errors.Is(err, zlib.ErrChecksum) && len(dst) == 0:
		return ErrChecksum
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCorrupt
	case len(dst) > 0:
		return ErrShort
	case z.source.Len() > 0:
		return ErrTrailing
	}
	return nil
}
