package layout

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

func checkWhole(v *Version) (err error) {
	defer catch(&err)
	c := newChecker(v, v.place)
	c.packets()
	for _, name := range v.ChannelNames() {
		for state, dir := range tables() {
			if t := v.Channel(name, state, dir); t != nil {
				c.definition(aboutChannel+" "+name, t)
			}
		}
	}
	for _, name := range v.TypeNames() {
		v.Type(name)
	}
	return nil
}

func TestBuiltinLayoutsHaveNoMistakes(t *testing.T) {
	for _, v := range Builtin().Versions() {
		if err := checkWhole(v); err != nil {
			t.Error(err)
		}
	}
}

// parseBuiltin reads the built-in files as it would a user's, and so checks their marks.
func parseBuiltin(s *Set) (err error) {
	defer catch(&err)
	for _, f := range slices.Concat(versionFiles(), annotationFiles()) {
		s.parse(&f)
	}
	return nil
}

// A mark does nothing in a version that lacks its field or packet, so a misspelt one would go unseen.
func TestEveryBuiltinMarkLandsInSomeVersion(t *testing.T) {
	s := freshBuiltin()
	for _, v := range s.Versions() {
		if err := checkWhole(v); err != nil {
			t.Fatal(err)
		}
	}
	for _, statements := range s.all() {
		for _, st := range statements {
			st.readHead()
			st.readBody()
			for _, e := range st.edits {
				if e.verb == editMark && !e.landed {
					t.Errorf("%s:%d: %s has no %s in these versions", e.file, e.line, st.key, e.path)
				}
			}
			has := func(v *Version) bool {
				named := func(p *Packet) bool { return p.Name == st.name }
				return v.obeys(st) && slices.ContainsFunc(v.Packets(st.states[0], st.dirs[0]), named)
			}
			if st.about == aboutMark && !slices.ContainsFunc(s.Versions(), has) {
				t.Errorf("%s:%d: there is no packet %s in these versions", st.file, st.line, st.name)
			}
		}
	}
}

// The index trusts the built-in files to be tidy, so it must agree with the parser.
func TestIndexFindsEveryBuiltinStatement(t *testing.T) {
	parsed := newSet()
	if err := parseBuiltin(parsed); err != nil {
		t.Fatal(err)
	}
	lines := func(statements []*statement) (lines []int) {
		for _, st := range statements {
			lines = append(lines, st.line)
		}
		return lines
	}
	for key, want := range parsed.all() {
		if strings.HasPrefix(key, aboutMark) && strings.Count(key, " ") == 2 {
			want = slices.DeleteFunc(want, func(st *statement) bool { return st.mark == Packet{} })
		}
		if got := Builtin().about(key); !slices.Equal(lines(got), lines(want)) {
			t.Errorf("%s is indexed at lines %v, want %v", key, lines(got), lines(want))
		}
	}
	if Builtin().count != parsed.count {
		t.Errorf("%d statements are indexed, want %d", Builtin().count, parsed.count)
	}
}

func TestClosest(t *testing.T) {
	for protocol, want := range map[int32]int32{
		-1: 4, 0: 4, 4: 4, 43: 5, 46: 47, 108: 108, 500: 498, 752: 753, 777: 777, 900: 778,
		snapshotBit | 1: 754, snapshotBit | 24: 754, snapshotBit | 28: 754, snapshotBit | 35: 755,
		snapshotBit | 119: 761, snapshotBit | 126: 762, snapshotBit | 146: 763, snapshotBit | 229: 769,
		snapshotBit | 330: 776, snapshotBit | 333: 777, snapshotBit | 342: 777, snapshotBit | 349: 778,
		snapshotBit | 9999: 778,
	} {
		got := Builtin().Closest(protocol).Protocol
		if got != want {
			t.Errorf("Closest(%#x) = %d, want %d", protocol, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	for name, want := range map[string]string{
		"1.20.1": "1.20–1.20.1", "763\r\n": "1.20–1.20.1", "1.20–1.20.1": "1.20–1.20.1", "26.3": "26.3", "4": "1.7.2–1.7.5",
		"1.20.9": "", "": "", "4294968059": "", "1.8–1.9": "",
	} {
		v, err := Builtin().Find(name)
		if (err != nil) != (want == "") || err == nil && v.Name() != want {
			t.Errorf("Find(%q) = %v, %v; want %q", name, v, err, want)
		}
	}
}

func TestPacketsByNameAndRole(t *testing.T) {
	for _, c := range []struct {
		protocol   int32
		state      State
		dir        Direction
		name, want string
	}{
		{4, Handshaking, Serverbound, "set_protocol", "0 set_protocol  handshake "},
		{47, Play, Clientbound, "set_compression", "70 set_compression  set_compression "},
		{763, Login, Clientbound, "SUCCESS", "2 success  enter_both play"},
		{764, Login, Clientbound, "success", "2 success  enter configuration"},
		{767, Login, Clientbound, "game_profile", "2 success game_profile enter configuration"},
		{777, Play, Clientbound, "Level_Chunk_With_Light", "46 map_chunk level_chunk_with_light  "},
		{777, Play, Serverbound, "configuration_acknowledged", "16 configuration_acknowledged configuration_acknowledged enter configuration"},
		{777, Play, Serverbound, "arm_animation", ""},
		{340, Handshaking, Serverbound, legacyPing, ""},
		{340, Play, Serverbound, "", ""},
	} {
		got := ""
		if p := Builtin().Version(c.protocol).Packet(c.state, c.dir, c.name); p != nil {
			got = fmt.Sprintf("%d %s %s %s %s", p.ID, p.Name, p.Official, p.Role, map[Role]string{Enter: p.Next.String(), EnterBoth: p.Next.String()}[p.Role])
		}
		if got != c.want {
			t.Errorf("%s in %d is %q, want %q", c.name, c.protocol, got, c.want)
		}
	}
}

func TestEveryPacketSince766HasMojangsName(t *testing.T) {
	for _, v := range Builtin().Versions() {
		for p := range v.All() {
			if (p.Official != "") != (v.Protocol >= 766) {
				t.Errorf("%s in %s has the official name %q", p.Name, v.Name(), p.Official)
			}
		}
	}
}

func TestUnknownChannelsTakeNoMemory(t *testing.T) {
	v := freshBuiltin().Version(763)
	for i := range 100 {
		if v.Channel(fmt.Sprint("mod:", i), Play, Clientbound) != nil {
			t.Fatal("an unknown channel has a layout")
		}
	}
	if len(v.cache) != 0 {
		t.Errorf("%d entries are cached", len(v.cache))
	}
}

func TestConcurrentUseGivesTheSameLayouts(t *testing.T) {
	v := freshBuiltin().Version(777)
	var got [4]*Type
	var group sync.WaitGroup
	for i := range got {
		group.Go(func() { got[i] = v.Layout(v.Packet(Play, Clientbound, "teams")) })
	}
	group.Wait()
	if len(slices.Compact(got[:])) != 1 {
		t.Error("the layouts differ")
	}
}

func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		v := freshBuiltin().Version(769)
		for p := range v.All() {
			if p.Role != NoRole {
				v.Layout(p)
			}
		}
		v.Type("Slot")
	}
}

func BenchmarkEveryPlayTable(b *testing.B) {
	for b.Loop() {
		for _, v := range freshBuiltin().Versions() {
			v.Packets(Play, Clientbound)
			v.Packets(Play, Serverbound)
		}
	}
}

func TestAReplacedPacketKeepsItsBuiltinMarks(t *testing.T) {
	s := newSet()
	s.index(builtinFiles()...)
	s.index(source{text: "define !a(WORD)\nchange packet play serverbound chat { mark message !a(old), mark b !a(old) }"})
	s.parse(&source{text: "packet play serverbound chat { message string[u8], b !a(new) u8 }"})
	v := s.Version(47)
	fields := v.Layout(v.Packet(Play, Serverbound, "chat")).Fields
	if fields[0].Type.Marks.Find("a") == nil || fields[1].Type.Marks.Find("a").Args[0] != "new" {
		t.Errorf("the fields are %s and %s", fields[0].Type, fields[1].Type)
	}
}

func TestSnapshotNames(t *testing.T) {
	names := map[int32]string{}
	for _, snapshot := range Builtin().Snapshots() {
		names[snapshot.Protocol] = snapshot.Name
	}
	for protocol, want := range map[int32]string{
		47: "", 46: "1.8-pre3", 900: "", snapshotBit | 205: "24w33a", snapshotBit | 350: "26.4-pre-2", snapshotBit | 351: "",
	} {
		if got := names[protocol]; got != want {
			t.Errorf("%#x is called %q, want %q", protocol, got, want)
		}
	}
}
