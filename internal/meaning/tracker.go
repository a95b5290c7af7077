package meaning

import (
	"slices"

	"github.com/mcdump/mcdump/internal/nametable"
	"github.com/mcdump/mcdump/internal/shortframe"
	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/protocol/wire"
)

// maxEntities bounds the entities whose types one connection keeps.
const maxEntities = 1 << 15

// A Tracker follows the packets of one connection that the layouts mark as context, and gives
// each frame its View. The zero value is ready for use, on one goroutine.
type Tracker struct {
	view View
	// playing says that play has begun since the last registry came, so the next starts a new set.
	playing bool
	// entities holds types as View.entity has them. Self is the player's ID, and worldName where they are.
	entities  map[int32]int32
	self      int32
	worldName string
}

// Forget drops what may have gone stale, when some of the server's packets have been lost.
func (t *Tracker) Forget() {
	t.forgetEntities()
	if t.view.world != nil {
		t.changeWorld().extent = extent{}
	}
}

func (t *Tracker) forgetEntities() { t.entities = map[int32]int32{t.self: t.entities[t.self]} }

// Split takes a connection's next run, and yields its frames in as few stretches as have one View each.
// The decoder, which should be Lazy, may be shared among trackers.
func (t *Tracker) Split(decoder *protocol.Decoder, run *protocol.Run, yield func(frames []byte, view View)) {
	t.view.protocol = protocolOf(&run.Context)
	t.view.mods = run.Mods
	t.playing = t.playing || run.Table.State == layout.Play && run.Table.Dir == layout.Clientbound
	frames := run.Bytes
	for rest := frames; run.Table.Dir == layout.Clientbound; {
		rest = skipPlain(&run.Context, rest)
		if len(rest) == 0 {
			break
		}
		before, view := len(frames)-len(rest), t.view
		rest = t.follow(decoder, &run.Context, rest)
		if t.view != view && before > 0 {
			yield(frames[:before], view)
			frames = frames[before:]
		}
	}
	yield(frames, t.view)
}

// skipPlain passes over the frames whose first bytes show that they are no context. Nearly all are such.
func skipPlain(c *protocol.Context, frames []byte) []byte {
	if c.Framing != protocol.Framed {
		return frames
	}
	form := shortframe.FormOf(c.Compressed)
	table := c.Table
	for at := 0; ; {
		id, size, ok := form.At(frames, at)
		if !ok || isContext(table.ByID(int32(id))) {
			return frames[at:]
		}
		at += size
	}
}

func isContext(def *codec.Packet) bool { return def != nil && def.Context }

// follow applies the first frame, and returns the rest.
func (t *Tracker) follow(decoder *protocol.Decoder, c *protocol.Context, frames []byte) []byte {
	p := protocol.Packet{Context: *c}
	rest, ok := decoder.Identify(&p, frames)
	if !ok {
		return nil
	}
	if !isContext(p.Def) {
		return rest
	}
	var news string
	if mark := p.Def.Marks().Find("tells"); mark != nil {
		news = mark.Args[0]
	}
	if news == "metadata" {
		// These are many, and only the ID that they begin with matters.
		id, _ := wire.VarInt(decoder.Head(&p, wire.MaxVarIntSize))
		t.view.entity = t.entities[id]
		return rest
	}
	decoder.Decode(&p)
	id := int32(p.Fields.Field("entityId").Int())
	switch news {
	case "spawn":
		if entityType := p.Fields.Field("type"); entityType.Kind() == codec.Int {
			t.remember(id, int32(entityType.Int()))
		}
	case "player_spawn":
		t.spawnNamed(id, "player")
	case "orb_spawn":
		t.spawnNamed(id, "experience_orb")
	case "removal":
		for id := range p.Fields.Field("entityIds").Children() {
			delete(t.entities, int32(id.Int()))
		}
	case "registries":
		t.takeRegistries(p.Fields)
	case "join":
		t.entities, t.self = nil, id
		t.spawnNamed(id, "player")
		t.enter(p.Fields)
	case "respawn":
		t.enter(p.Fields)
	}
	return rest
}

func (t *Tracker) spawnNamed(id int32, entityType string) {
	index := slices.Index(nametable.Of("entity_type", t.view.protocol).Rows, entityType)
	if t.view.mods != nil && t.view.name("entity_type", int64(index)) != entityType {
		index = -1
	}
	t.remember(id, int32(index))
}

func (t *Tracker) remember(id, entityType int32) {
	if len(t.entities) >= maxEntities || t.entities == nil {
		t.forgetEntities()
	}
	t.entities[id] = entityType + 1
}

// changeWorld gives the view a copy of its world, to be changed before the view is passed on.
func (t *Tracker) changeWorld() *world {
	w := new(world)
	if t.view.world != nil {
		*w = *t.view.world
	}
	t.view.world = w
	return w
}

func (t *Tracker) takeRegistries(packet codec.Value) {
	if t.playing {
		t.view.world, t.playing = nil, false
	}
	if all, ok := packet.Field("codec").NBT(); ok {
		t.changeWorld().setRegistries(all)
	} else {
		t.changeWorld().addEntries(packet.Field("id").Text(), packet.Field("entries"))
	}
}

// enter takes a login or a respawn, whose fields have moved from version to version.
func (t *Tracker) enter(packet codec.Value) {
	w := t.changeWorld()
	if all, ok := packet.Field("dimensionCodec").NBT(); ok {
		w.setRegistries(all)
	}
	dimensionType := packet.Field("dimension")
	name := packet.Field("worldName")
	if state := packet.Field("worldState"); state.Kind() != codec.Absent {
		dimensionType = state.Field("dimension")
		name = state.Field("name")
	} else if dimensionType.Kind() == codec.Absent {
		dimensionType = packet.Field("worldType")
	}
	w.enter(dimensionType)
	if name.Text() != t.worldName {
		t.worldName = name.Text()
		t.forgetEntities()
	}
}
