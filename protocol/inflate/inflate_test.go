package inflate

import (
	"bytes"
	"compress/zlib"
	"errors"
	"slices"
	"testing"
)

// deflate compresses each piece and flushes after it. Writing to a buffer cannot fail.
func deflate(level int, finish bool, pieces ...[]byte) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, level)
	for i, piece := range pieces {
		_, _ = w.Write(piece)
		if finish && i == len(pieces)-1 {
			_ = w.Close()
		} else {
			_ = w.Flush()
		}
	}
	return out.Bytes()
}

func TestOutcomes(t *testing.T) {
	plain := bytes.Repeat([]byte("a packet of some size, "), 40)
	whole := deflate(6, true, plain)
	var z Inflater
	for name, c := range map[string]struct {
		src  []byte
		size int
		want error
	}{
		"whole":           {whole, len(plain), nil},
		"sync flush":      {deflate(6, false, plain), len(plain), nil},
		"short flush":     {deflate(6, false, plain), len(plain) + 1, ErrShort},
		"short":           {whole, len(plain) + 1, ErrShort},
		"cut":             {whole[:20], len(plain), ErrShort},
		"long":            {whole, len(plain) - 1, ErrLong},
		"checksum":        {append(slices.Clone(whole[:len(whole)-1]), ^whole[len(whole)-1]), len(plain), ErrChecksum},
		"trailing":        {append(slices.Clone(whole), 0), len(plain), ErrTrailing},
		"not zlib":        {plain, len(plain), ErrCorrupt},
		"reserved block":  {[]byte{0x78, 0x9c, 0x07, 0, 0, 0, 0}, 1, ErrCorrupt},
		"before the data": {[]byte{0x78, 0x9c, 0x03, 0x02, 0, 0, 0, 0, 0}, 3, ErrCorrupt},
	} {
		dst := make([]byte, c.size)
		if err := z.Zlib(dst, c.src); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		} else if !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrShort) && !bytes.HasPrefix(plain, dst) {
			t.Errorf("%s: got %q", name, dst)
		}
	}
}
