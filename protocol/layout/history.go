package layout

import (
	"maps"
	"reflect"
	"slices"
)

// A Revision is a packet as it stood through a run of versions.
type Revision struct {
	First, Last *Version
	// Packet is the packet in First, or nil where these versions lack it.
	Packet *Packet
	// NewFields says that the packet's own fields differ from those of the Revision before.
	NewFields bool
	// ChangedTypes names the types that it uses, and that differ from those of the Revision before.
	ChangedTypes []string
}

// History follows a packet through every version, oldest first, by its name or else by Mojang's.
func (s *Set) History(p *Packet) []Revision {
	var history []Revision
	var before *Packet
	var fields *Type
	var types map[string]*Type
	for _, v := range s.Versions() {
		r := Revision{First: v, Last: v, Packet: v.successor(p)}
		same := r.Packet == nil && before == nil
		if r.Packet != nil {
			r.NewFields = before == nil || !reflect.DeepEqual(fields, v.Layout(r.Packet))
			now := v.Excerpt(r.Packet).types()
			for _, name := range slices.Sorted(maps.Keys(now)) {
				if before != nil && types[name] != nil && !reflect.DeepEqual(types[name], now[name]) {
					r.ChangedTypes = append(r.ChangedTypes, name)
				}
			}
			same = !r.NewFields && r.ChangedTypes == nil && before.ID == r.Packet.ID && before.Name == r.Packet.Name
			fields, types = v.Layout(r.Packet), now
		}
		if before = r.Packet; same && history != nil {
			history[len(history)-1].Last = v
		} else {
			history = append(history, r)
		}
	}
	return history
}

// successor finds another version's packet in v. Unlike Packet, it never takes one kind of name for the other.
func (v *Version) successor(p *Packet) *Packet {
	var renamed *Packet
	for _, q := range v.Packets(p.State, p.Dir) {
		if q.Name == p.Name {
			return q
		}
		if p.Official != "" && q.Official == p.Official {
			renamed = q
		}
	}
	return renamed
}
