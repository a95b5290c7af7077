package codec

// A Notation writes the members of objects in a syntax of the caller's. Most members are plain: an integer of up to
// 32 bits, a finite float or a bool, without a Meaning. Those it writes itself, as JSON does, each after its key.
// It is for one goroutine.
type Notation struct {
	// Key returns the text before a plain member's value. It is asked once for each field of a layout.
	Key func(name, typeName string) string
	// Other appends a member that is not plain, with any key. It may be given plain ones too.
	Other func(dst []byte, parent, member Value) []byte
	// Braces lets AppendMembers write an object of plain members too: after its key, with { in place of the first
	// byte of its members, and } after them.
	Braces bool

	// keys holds those of each program, by its serial number.
	keys []*keys
}

// AppendMembers appends each member of an Object.
func (n *Notation) AppendMembers(dst []byte, object Value) []byte {
	t := object.tree
	if object.op().kind != Object {
		return dst
	}
	keys := n.keysOf(t.program)
	nodes := t.nodes[:t.nodes[object.index].next]
	for i := object.index + 1; ; i = nodes[i].next {
		dst, i = appendPlain(dst, keys, nodes, i)
		if int(i) >= len(nodes) {
			return dst
		}
		dst = n.Other(dst, object, t.value(i))
	}
}

// AppendPlain appends one member of an object if it is plain, and reports whether it is.
func (n *Notation) AppendPlain(dst []byte, member Value) ([]byte, bool) {
	t := member.tree
	dst, next := appendPlain(dst, n.keysOf(t.program), t.nodes[:t.nodes[member.index].next], member.index)
	return dst, next > member.index
}

func (n *Notation) keysOf(p *Program) *keys {
	if p.serial < len(n.keys) && n.keys[p.serial] != nil {
		return n.keys[p.serial]
	}
	return n.addKeys(p)
}

func (n *Notation) addKeys(p *Program) *keys {
	if missing := p.serial + 1 - len(n.keys); missing > 0 {
		n.keys = append(n.keys, make([]*keys, missing)...)
	}
	n.keys[p.serial] = p.makeKeys(n.Key, n.Braces)
	return n.keys[p.serial]
}
