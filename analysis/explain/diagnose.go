package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/protocol/wire"
)

const (
	// lastSmallLimit is the last protocol, 1.17's, in which both ends refuse a packet over 2 MiB.
	lastSmallLimit = 755
	// justLeft is for how many packets a sender may still be in the state before.
	justLeft = 16
	// A reading needs leastEvidence, which a field that takes any bytes does not give.
	leastEvidence       = 5
	maxNamed, shownText = 3, 24
	// Short packets fit many layouts by chance. Such a fit counts only in a version or at an ID that is near,
	// or before the sender's version is established by so many packets.
	near, established = 3, 30
)

// isEnforced reports whether the receiver checks the size of deflated packets.
func isEnforced(table *codec.Table) bool {
	return table.Dir == layout.Serverbound || table.Version.Protocol <= lastSmallLimit
}

func overLimit(table *codec.Table, size int) (Cause, bool) {
	limit := 8
	if table.Version.Protocol <= lastSmallLimit {
		limit = 2
	}
	if size <= limit<<20 {
		return Cause{}, false
	}
	return Cause{"size_limit", fmt.Sprintf("the packet is over the game's limit of %d MiB, which only mods raise", limit)}, true
}

// A doctor tries other readings of bad packets.
type doctor struct {
	catalog       *codec.Catalog
	decoder, peer protocol.Decoder
	tree          codec.Tree
}

// fit returns the evidence that data, after its ID, is this packet, or 0.
func (d *doctor) fit(def *codec.Packet, data []byte) int {
	if def == nil {
		return 0
	}
	_, start := wire.VarInt(data)
	if program, err := def.Program(); err != nil || !d.tree.Decode(program, data, start) || d.tree.Evidence() < leastEvidence {
		return 0
	}
	return d.tree.Evidence()
}

func (d *doctor) diagnose(p *protocol.Packet, sender *side) (causes []Cause) {
	add := func(kind, message string) {
		if message != "" {
			causes = append(causes, Cause{kind, message})
		}
	}
	if text := p.Frame[:min(len(p.Frame), shownText)]; len(text) == shownText && p.Table.State <= layout.Login && isText(text) {
		return []Cause{{"not_minecraft", fmt.Sprintf("the bytes are text, as from a web server or another service: %q", text)}}
	}
	if p.Inferred {
		add("our_layout", "this connection's layouts are a guess, and may be the ones at fault; --protocol sets them")
	}
	size := p.Size
	if p.Err.Kind == codec.TooLarge {
		claimed, _ := wire.VarInt(p.Data)
		size = int(uint32(claimed))
	}
	if cause, over := overLimit(p.Table, size); over {
		causes = append(causes, cause)
	}
	add("other_compression", d.underOtherCompression(p))
	if p.ID == protocol.NoID {
		return causes
	}
	add("other_state", d.inOtherState(p, sender))
	add("other_version", d.underOtherVersions(p, sender))
	add("other_id", d.asOtherIDs(p))
	if packets := p.Table.Packets; p.Def == nil && len(packets) > 0 {
		add("modded_id", fmt.Sprintf("the game's IDs end at 0x%02x here, so this may be a mod's own packet; --layouts can describe it", packets[len(packets)-1].ID))
	}
	if len(causes) == 0 && p.Err.Kind != codec.TooDeep {
		add("our_layout", "no other reading fits: if the unmodified game sent this, mcdump's layout may be the one at fault; `mcdump layout` shows it")
	}
	return causes
}

func isText(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return (b < ' ' || b > '~') && b != '\r' && b != '\n' })
}

func (d *doctor) underOtherCompression(p *protocol.Packet) string {
	other := protocol.Packet{Context: p.Context}
	other.Compressed = !p.Compressed
	if _, ok := d.peer.Identify(&other, p.Frame); !ok || p.Framing != protocol.Framed || other.Err != nil || d.fit(other.Def, other.Data) == 0 {
		return ""
	}
	if p.Compressed {
		return fmt.Sprintf("the frame decodes whole as %s without compression's length field: the sender has missed Set Compression", other.Name())
	}
	return fmt.Sprintf("the frame decodes whole as %s with compression's length field, though compression is off", other.Name())
}

func (d *doctor) inOtherState(p *protocol.Packet, sender *side) string {
	in := func(state layout.State) *codec.Packet {
		if def := d.catalog.Table(p.Table.Version, state, p.Table.Dir).ByID(p.ID); d.fit(def, p.Data) > 0 {
			return def
		}
		return nil
	}
	if sender.sinceChange < justLeft {
		if def := in(sender.left); def != nil {
			return fmt.Sprintf("the bytes decode whole as %s in %s, the state that the sender had just left", def.Name, def.State)
		}
	}
	if state := p.Table.State; state == layout.Login || state == layout.Configuration {
		if def := in(state + 1); def != nil {
			return fmt.Sprintf("the bytes decode whole as %s in %s, which the sender had not yet entered", def.Name, def.State)
		}
	}
	return ""
}

// underOtherVersions names the nearest run of versions in which the same bytes are one packet.
func (d *doctor) underOtherVersions(p *protocol.Packet, sender *side) string {
	type run struct {
		first, last *layout.Version
		name        string
		distance    int
	}
	var runs []run
	layouts := d.catalog.Layouts
	protocols := layouts.Protocols()
	own, previous := slices.Index(protocols, p.Table.Version.Protocol), ""
	for i, number := range protocols {
		version, name := layouts.Version(number), ""
		if def := d.catalog.Table(version, p.Table.State, p.Table.Dir).ByID(p.ID); d.fit(def, p.Data) > 0 {
			if name = def.Name; name != previous {
				runs = append(runs, run{first: version, name: name, distance: len(protocols)})
			}
			r := &runs[len(runs)-1]
			r.last, r.distance = version, min(r.distance, max(i-own, own-i))
			if name == p.Name() {
				r.distance = min(r.distance, 0) // the same packet in another shape beats a chance fit
			}
		}
		previous = name
	}
	if len(runs) == 0 {
		return ""
	}
	best := slices.MinFunc(runs, func(a, b run) int { return cmp.Compare(a.distance, b.distance) })
	if best.distance > near && sender.sinceChange > established {
		return ""
	}
	return fmt.Sprintf("the bytes decode whole as %s of %s: the sender may speak that version", best.name, layout.Range(best.first, best.last))
}

// asOtherIDs names the packets, nearest ID first, that the fields fit.
func (d *doctor) asOtherIDs(p *protocol.Packet) string {
	type match struct {
		def      *codec.Packet
		evidence int
	}
	var matches []match
	for i := range p.Table.Packets {
		if evidence := d.fit(&p.Table.Packets[i], p.Data); evidence > 0 {
			matches = append(matches, match{&p.Table.Packets[i], evidence})
		}
	}
	distance := func(m match) int64 { return max(int64(m.def.ID)-int64(p.ID), int64(p.ID)-int64(m.def.ID)) }
	if len(matches) > 2*maxNamed {
		matches = slices.DeleteFunc(matches, func(m match) bool { return distance(m) > near })
	}
	if len(matches) == 0 {
		return ""
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(distance(a), distance(b)))
	})
	var names []string
	for _, m := range matches[:min(len(matches), maxNamed)] {
		names = append(names, fmt.Sprintf("%s (0x%02x)", m.def.Name, m.def.ID))
	}
	if more := len(matches) - maxNamed; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return fmt.Sprintf("the fields decode whole as %s: the ID may be wrong", strings.Join(names, " or "))
}
