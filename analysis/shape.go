package analysis

import (
	"encoding/binary"
	"math/bits"

	"github.com/mcdump/mcdump/protocol/codec"
)

// A shape is that of fields which have a fixed width, but for at most one VarInt. Any bytes that fit it decode.
type shape struct {
	// before and after count the bytes around the VarInt, or around one byte that stands for it.
	before, after int
	// ended has the top bit of that one byte.
	ended uint64
}

// shapeOf reports whether a packet has a shape.
func shapeOf(def *codec.Packet) (shape, bool) {
	program, err := def.Program()
	if err != nil {
		return shape{}, false
	}
	switch widths := program.Shape(); len(widths) {
	case 1:
		return shape{after: widths[0] - 1, ended: 0x80}, true
	case 2:
		return shape{before: widths[0], after: widths[1]}, true
	}
	return shape{}, false
}

// fits reports whether the fields from start to end in a buffer have the shape. Near the buffer's end it says no.
func (s *shape) fits(buffer []byte, start, end int) bool {
	at := start + s.before
	if at+8 > cap(buffer) {
		return false
	}
	// A VarInt's length is random, so it is found without a branch.
	ends := ^binary.LittleEndian.Uint64(buffer[at:at+8:at+8])&0x8080808080 | s.ended
	return ends != 0 && at+bits.TrailingZeros64(ends)>>3+1+s.after == end
}
