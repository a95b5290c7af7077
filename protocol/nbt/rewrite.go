package nbt

import "fmt"

// Part is a piece of a tag that Rewrite offers for replacement.
type Part struct {
	// Tag is a string, an array or a number.
	Tag Tag
	// IsKey is set if Tag is the name of an entry or of the root.
	IsKey bool
	// Path holds the original names of the entries that lead to the part, outermost first; that of a key
	// stops before the key itself. It is valid only during the call.
	Path []string
}

// Rewrite appends a copy of the root tag in data, which Measure must have accepted. It calls replace for
// each key, string, array and number, in order. Returning nil keeps the part byte for byte; any other
// value takes its place and must have its type.
func Rewrite(dst, data []byte, named bool, replace func(Part) Value) ([]byte, error) {
	root := Root(data, named)
	r := rewriter{encoder: encoder{out: append(dst, data[0])}, replace: replace}
	if named && root.typ != TypeEnd {
		r.part(Tag{data, 1, TypeString}, true)
	}
	r.tag(root)
	return r.out, r.err
}

type rewriter struct {
	encoder

	replace func(Part) Value
	path    []string
}

// tag copies a payload and returns its end.
func (r *rewriter) tag(t Tag) int {
	switch t.typ {
	case TypeEnd:
		return t.at
	case TypeList:
		element, count := t.firstElement()
		r.out = append(r.out, t.data[t.at:element.at]...)
		for range count {
			element.at = r.tag(element)
		}
		return element.at
	case TypeCompound:
		at := t.at
		for Type(t.data[at]) != TypeEnd {
			name, value := entryAt(t.data, at)
			r.out = append(r.out, t.data[at])
			r.part(Tag{t.data, at + 1, TypeString}, true)
			r.path = append(r.path, string(decoded(name)))
			at = r.tag(value)
			r.path = r.path[:len(r.path)-1]
		}
		r.out = append(r.out, byte(TypeEnd))
		return at + 1
	default:
		return r.part(t, false)
	}
}

func (r *rewriter) part(t Tag, isKey bool) int {
	end := t.end()
	switch value := r.replace(Part{t, isKey, r.path}); {
	case value == nil:
		r.out = append(r.out, t.data[t.at:end]...)
	case value.Type() == t.typ:
		r.payload(value)
	default:
		r.err = fmt.Errorf("%w: %v replaced by %v", ErrInvalid, t.typ, value.Type())
	}
	return end
}
