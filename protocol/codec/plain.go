package codec

import (
	"math"
	"slices"
	"strconv"

	"github.com/mcdump/mcdump/internal/jsontext"
)

// keys holds, by label, the text before each plain member of a program.
type keys []*key

// A key is the text before the plain members that have one label and one op. One fixed-size move copies it.
type key struct {
	text [keyRoom]byte
	size uint8
	kind Kind
	op   int32
}

const (
	keyRoom = 64
	// plainRoom is what a key and a word after it can reach, so that no index into it needs checking.
	plainRoom = math.MaxUint8 + 8
)

// noKey is for a label that no plain member has.
var noKey = key{op: -1}

func (o *op) isPlain() bool {
	return o.meaning == "" && (o.kind == Int || o.kind == Bool || o.kind == Float32 || o.kind == Float64)
}

// isFlat reports whether a type is an object of plain members, such as a position.
func (p *Program) isFlat(o *op) bool {
	return o.meaning == "" && o.kind == Object &&
		!slices.ContainsFunc(o.members, func(m member) bool { return !p.ops[m.op].isPlain() })
}

// makeKeys gives flat objects keys too, if they are to be written in braces.
func (p *Program) makeKeys(textOf func(name, typeName string) string, braces bool) *keys {
	all := make(keys, len(p.labels))
	for i := range all {
		all[i] = &noKey
	}
	for i := range p.ops {
		for _, m := range p.ops[i].members {
			o := &p.ops[m.op]
			if all[m.label] != &noKey || m.label == merged || !o.isPlain() && (!braces || !p.isFlat(o)) {
				continue
			}
			text := textOf(p.labels[m.label].text, o.name())
			if len(text) <= keyRoom {
				all[m.label] = &key{size: uint8(len(text)), kind: o.kind, op: int32(m.op)}
				copy(all[m.label].text[:], text)
			}
		}
	}
	return &all
}

// appendPlain appends the nodes from first on that are plain, and returns the index of the next.
// Most of all output is written here, so the usual values take no call.
func appendPlain(dst []byte, all *keys, nodes []node, first uint32) (out []byte, next uint32) {
	i := uint(first)
	for ; i < uint(len(nodes)); i++ {
		n := &nodes[i]
		k := (*all)[n.label]
		if k.op != int32(n.op) {
			break
		}
		at := len(dst)
		if uint(cap(dst)) < uint(at+plainRoom) {
			dst = slices.Grow(dst, plainRoom)
		}
		room := (*[plainRoom]byte)(dst[at : at+plainRoom : at+plainRoom])
		*(*[keyRoom]byte)(room[:]) = k.text
		digits := room[k.size:]
		at += int(k.size)
		switch value := int64(n.bits); {
		case k.kind == Int && jsontext.IsSmall(value):
			dst = dst[:at+jsontext.PutSmall(digits, value)]
		case k.kind == Int && jsontext.IsMedium(value):
			dst = dst[:at+jsontext.PutMedium(digits, value)]
		case k.kind == Bool:
			dst = dst[:at+jsontext.PutBool(digits, value != 0)]
		case k.kind == Object:
			inner, next := appendPlain(dst[:at], all, nodes[:n.next], uint32(i+1))
			if next < n.next {
				return dst, uint32(i)
			}
			dst = jsontext.Bracket(inner, at, '{', '}')
			i = uint(next - 1)
		case isFinite(k.kind, n.bits):
			dst = appendScalar(dst[:at], k.kind, n.bits)
		default:
			return dst, uint32(i)
		}
	}
	return dst, uint32(i)
}

func appendScalar(dst []byte, kind Kind, bits uint64) []byte {
	switch kind {
	case Float64:
		return jsontext.AppendFloat64(dst, math.Float64frombits(bits))
	case Float32:
		return jsontext.AppendFloat32(dst, math.Float32frombits(uint32(bits)))
	case Bool:
		return strconv.AppendBool(dst, bits != 0)
	}
	return jsontext.AppendInt(dst, int64(bits))
}

// isFinite reports whether a value is anything but a float that JSON writes in quotes.
func isFinite(kind Kind, bits uint64) bool {
	const exponent32, exponent64 = 0xff << 23, 0x7ff << 52
	return (kind != Float32 || bits&exponent32 != exponent32) && (kind != Float64 || bits&exponent64 != exponent64)
}
