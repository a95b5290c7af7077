package codec

import (
	"strconv"

	"github.com/mcdump/mcdump/internal/jsontext"
)

// A JSONStyle changes how JSON is written.
type JSONStyle struct {
	// Annotate, if set, adds keys. It is called after each member of an object that has a Meaning
	// (or is a list of such values), and appends any further members, each with a comma before it.
	Annotate func(dst []byte, parent, member Value) []byte
	// SNBT writes NBT as a string of SNBT, which keeps the types of its tags.
	SNBT bool
}

// AppendJSON appends the value as docs/json.md describes. The style may be nil.
func (v Value) AppendJSON(dst []byte, style *JSONStyle) []byte {
	if v.tree == nil {
		return append(dst, "null"...)
	}
	o := v.op()
	if o.kind == Object {
		return v.tree.appendObject(dst, v.index, style)
	}
	return v.tree.appendJSON(dst, o, v.index, v.node.bits, style)
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil, nil), nil }

func (t *Tree) appendJSON(dst []byte, o *op, index uint32, bits uint64, style *JSONStyle) []byte {
	switch o.kindOf(bits) {
	case Object:
		return t.appendObject(dst, index, style)
	case List:
		return t.appendList(dst, o, index, style)
	case Int, Bool, Float32, Float64:
		return appendScalar(dst, o.kind, bits)
	case Long:
		return append(jsontext.AppendInt(append(dst, '"'), int64(bits)), '"')
	case ULong:
		return append(strconv.AppendUint(append(dst, '"'), bits, 10), '"')
	case String:
		return jsontext.AppendString(dst, content(t.data, bits))
	case Bytes:
		return append(jsontext.AppendHex(append(dst, '"'), content(t.data, bits)), '"')
	case UUID:
		return append(jsontext.AppendUUID(append(dst, '"'), content(t.data, bits)), '"')
	case NBT:
		if style != nil && style.SNBT {
			return jsontext.AppendString(dst, t.tag(o, bits).AppendSNBT(nil))
		}
		return t.tag(o, bits).AppendJSON(dst)
	case Enum:
		if l, ok := o.labelOf(int64(bits)); ok {
			return append(dst, t.program.labels[l].quoted...)
		}
		return t.appendJSON(dst, &t.program.ops[o.elem], index, bits, nil)
	}
	return append(dst, "null"...)
}

// jsonKey is a member's key, with a comma before it.
func jsonKey(name, _ string) string {
	return string(jsontext.AppendString([]byte{','}, []byte(name))) + ":"
}

func (t *Tree) appendObject(dst []byte, index uint32, style *JSONStyle) []byte {
	start := len(dst)
	keys := t.program.jsonKeys.Load()
	if keys == nil {
		keys = t.program.makeKeys(jsonKey, true)
		t.program.jsonKeys.Store(keys)
	}
	nodes := t.nodes[:t.nodes[index].next]
	for i := index + 1; ; i = nodes[i].next {
		dst, i = appendPlain(dst, keys, nodes, i)
		if int(i) >= len(nodes) {
			return jsontext.Bracket(dst, start, '{', '}')
		}
		dst = t.appendMember(dst, index, i, style)
	}
}

func (t *Tree) appendMember(dst []byte, parent, index uint32, style *JSONStyle) []byte {
	n := &t.nodes[index]
	o := &t.program.ops[n.op]
	if o.kindOf(n.bits) == Absent {
		return dst
	}
	dst = append(dst, ',')
	dst = append(dst, t.program.labels[n.label].quoted...)
	dst = append(dst, ':')
	dst = t.appendJSON(dst, o, index, n.bits, style)
	hasMeaning := o.meaning != "" || o.kind == List && t.program.ops[o.elem].meaning != ""
	if hasMeaning && style != nil && style.Annotate != nil {
		dst = style.Annotate(dst, t.value(parent), t.value(index))
	}
	return dst
}

func (t *Tree) appendList(dst []byte, o *op, index uint32, style *JSONStyle) []byte {
	start := len(dst)
	if o.packed {
		elem := &t.program.ops[o.elem]
		t.eachPacked(o, t.nodes[index].bits, func(n node) bool {
			dst = t.appendJSON(append(dst, ','), elem, index, n.bits, nil)
			return true
		})
	}
	for i, end := index+1, t.nodes[index].next; i < end; i = t.nodes[i].next {
		dst = t.appendJSON(append(dst, ','), &t.program.ops[t.nodes[i].op], i, t.nodes[i].bits, style)
	}
	return jsontext.Bracket(dst, start, '[', ']')
}
