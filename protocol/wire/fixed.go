package wire

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
)

// A Scalar is a bool or a number of fixed width.
type Scalar interface {
	bool | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// Fixed reads a bool or a big-endian number.
func Fixed[T Scalar](data []byte) (value T, size int) {
	size, _ = binary.Decode(data, binary.BigEndian, &value) // it fails only on short data, with size 0
	return value, size
}

// AppendFixed appends a bool or a big-endian number.
func AppendFixed[T Scalar](dst []byte, value T) []byte {
	dst, _ = binary.Append(dst, binary.BigEndian, value) // it takes every Scalar
	return dst
}

// A UUID is its 16 bytes, in the order in which they are sent.
type UUID [16]byte

// ReadUUID reads a UUID.
func ReadUUID(data []byte) (id UUID, size int) {
	if len(data) < len(id) {
		return id, 0
	}
	return UUID(data), len(id)
}

// AppendUUID appends a UUID.
func AppendUUID(dst []byte, id UUID) []byte { return append(dst, id[:]...) }

// String returns the UUID with its hyphens.
func (id UUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// MarshalText implements encoding.TextMarshaler.
func (id UUID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads 32 hex digits, with or without hyphens.
func (id *UUID) UnmarshalText(text []byte) error {
	raw, err := hex.DecodeString(strings.ReplaceAll(string(text), "-", ""))
	if err != nil || len(raw) != len(id) {
		return fmt.Errorf("%q is not a UUID", text)
	}
	*id = UUID(raw)
	return nil
}

// A Position is a block's place, packed into 64 bits: 26 for X and Z, and 12 for Y.
type Position struct{ X, Y, Z int32 }

// firstWithYLast is the protocol of 1.14, which moved Y from the middle of a Position to its end.
const firstWithYLast = 477

func positionShifts(protocol int32) (y, z uint) {
	if protocol < firstWithYLast {
		return 26, 0
	}
	return 0, 12
}

// ReadPosition reads a Position as the release with a protocol number packs it, from 1.8 on.
func ReadPosition(data []byte, protocol int32) (p Position, size int) {
	packed, size := Fixed[int64](data)
	y, z := positionShifts(protocol)
	return Position{X: int32(packed >> 38), Y: int32(packed << (52 - y) >> 52), Z: int32(packed << (38 - z) >> 38)}, size
}

// AppendPosition appends a Position. As in the game, a coordinate beyond its bits wraps round.
func AppendPosition(dst []byte, p Position, protocol int32) []byte {
	y, z := positionShifts(protocol)
	return AppendFixed(dst, int64(p.X)<<38|int64(p.Y&(1<<12-1))<<y|int64(p.Z&(1<<26-1))<<z)
}
