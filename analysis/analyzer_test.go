package analysis_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/traffic"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

// A probe is an analyzer made of its two parts.
type probe struct {
	needs   analysis.Needs
	analyze func(*analysis.Record) error
}

func (p *probe) Needs() analysis.Needs            { return p.needs }
func (p *probe) Analyze(r *analysis.Record) error { return p.analyze(r) }

func every(need analysis.Need) func(*codec.Packet) analysis.Need {
	return func(*codec.Packet) analysis.Need { return need }
}

// busyTape has three players, of whom the first leaves, with small and large packets over many batches.
func busyTape() traffic.Tape {
	var tape traffic.Tape
	network := traffic.NewNetwork(tape.Add)
	game := traffic.NewGame(codec.NewCatalog(layout.Builtin()), 769, 1)
	conns := []*traffic.Conn{network.Dial(), network.Dial(), network.Dial()}
	for _, c := range conns {
		c.Login(game, 64, nil)
	}
	for i := range 1500 {
		c := conns[i%len(conns)]
		c.Tick(game, 20)
		if i%10 == 0 {
			payload := codec.Fields{"channel": codec.Text("a:b"), "data": make(codec.Blob, 40*i)}
			c.Send(game.Named(layout.Play, layout.Clientbound, "custom_payload", payload))
		}
	}
	conns[0].Close()
	return tape
}

type rejectAll struct{}

func (rejectAll) Header(*analysis.Record) bool { return false }
func (rejectAll) Fields(*analysis.Record) bool { return false }

func TestAnalyzersSeeWhatRecordsDo(t *testing.T) {
	tape := busyTape()
	line := func(r *analysis.Record) string {
		return fmt.Sprint(r.Conn.ID, r.Stamp, r.Packet.Name(), r.Packet.Size, r.Packet.Fields)
	}
	var want []string
	for r, err := range analysis.Records(analysis.FromCapture(tape.Source()), analysis.Options{}) {
		if err == nil && r.Type == analysis.PacketRecord {
			want = append(want, line(r))
		}
	}
	got := map[string][]string{}
	collect := func(name string, need analysis.Need) *probe {
		return &probe{analysis.Needs{Packets: every(need)}, func(r *analysis.Record) error {
			if need == analysis.Header {
				r.Decode()
			}
			if r.Type == analysis.PacketRecord {
				got[name] = append(got[name], line(r))
			}
			return nil
		}}
	}
	inspector := collect("unwanted", analysis.Inspection)
	inspector.needs.NewInspector = func() analysis.Inspector {
		return func(r *analysis.Record) func(*analysis.Record) error {
			text := line(r)
			return func(*analysis.Record) error {
				got["inspection"] = append(got["inspection"], text)
				return nil
			}
		}
	}
	options := analysis.Options{NewSelector: func() analysis.Selector { return rejectAll{} }}
	for _, analyzers := range [][]analysis.Analyzer{
		{collect("header", analysis.Header)}, {inspector, collect("fields", analysis.Fields)},
	} {
		if _, err := analysis.Analyze(analysis.FromCapture(tape.Source()), options, analyzers...); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"header", "fields", "inspection"} {
		if len(want) < 10_000 || !slices.Equal(got[name], want) {
			t.Errorf("by %s: %d packets differ from the %d of Records", name, len(got[name]), len(want))
		}
	}
	if len(got["unwanted"]) > 0 {
		t.Error("Analyze got packets that only the Inspector needs")
	}
}

func TestAnalyzersHearOfEveryEnd(t *testing.T) {
	tape := busyTape()
	syn := tape[len(tape)-1]
	syn.Src = netip.MustParseAddrPort("203.0.113.1:999")
	syn.Dst = tape[0].Dst
	syn.Flags = capture.SYN
	tape = append(tape, syn)
	var counts [analysis.EndRecord + 1]int
	var last analysis.RecordType
	var sent, framed int64
	first := &probe{analysis.Needs{Segments: true, Strangers: true, Clock: true}, func(r *analysis.Record) error {
		counts[r.Type]++
		last = r.Type
		if r.Type == analysis.SegmentRecord {
			sent += int64(r.Segment.New)
		}
		return nil
	}}
	needs := analysis.Needs{Summaries: true, Requires: []analysis.Analyzer{first}}
	second := &probe{needs, func(r *analysis.Record) error {
		if last != r.Type {
			t.Error("an analyzer ran before one that it requires")
		}
		if r.Type == analysis.CloseRecord {
			framed += r.Conn.Summary().Sides[0].Bytes + r.Conn.Summary().Sides[1].Bytes
		}
		return nil
	}}
	if _, err := analysis.Analyze(analysis.FromCapture(tape.Source()), analysis.Options{}, second, first); err != nil {
		t.Fatal(err)
	}
	got := []int{counts[analysis.OpenRecord], counts[analysis.CloseRecord], counts[analysis.StrangerRecord],
		counts[analysis.ClockRecord], counts[analysis.EndRecord], counts[analysis.PacketRecord]}
	if want := []int{3, 3, 1, 3, 1, 0}; !slices.Equal(got, want) || last != analysis.EndRecord {
		t.Errorf("got %v, want %v", got, want)
	}
	if sent == 0 || sent != framed {
		t.Errorf("segments carried %d bytes, and frames %d", sent, framed)
	}
}

func TestAnAnalyzersErrorEndsTheRun(t *testing.T) {
	enough, calls := errors.New("enough"), 0
	failing := &probe{analyze: func(*analysis.Record) error {
		calls++
		return enough
	}}
	_, err := analysis.Analyze(analysis.FromCapture(busyTape().Source()), analysis.Options{}, failing)
	if !errors.Is(err, enough) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestRecordsPassesOnAPanic(t *testing.T) {
	defer func() {
		got := recover()
		if got != "mine" {
			t.Errorf("recovered %v", got)
		}
	}()
	for r, err := range analysis.Records(analysis.FromCapture(busyTape().Source()), analysis.Options{Lazy: true}) {
		if err != nil {
			t.Fatal(err)
		}
		r.Decode()
		if r.Packet.Table.Dir == layout.Clientbound {
			panic("mine")
		}
	}
}

// Frames that no analyzer needs take a shorter way, which must count and judge them as decoding does.
func TestSkippedPacketsAreCountedAndVerified(t *testing.T) {
	var tape traffic.Tape
	c := traffic.NewNetwork(tape.Add).Dial()
	game := traffic.NewGame(codec.NewCatalog(layout.Builtin()), 769, 2)
	c.Login(game, 256, nil)
	for range 500 {
		packets := game.Play(layout.Clientbound, 20)
		spoilt := &packets[game.Rand.IntN(len(packets))]
		switch data := slices.Clone(spoilt.Data); game.Rand.IntN(3) {
		case 0:
			spoilt.Data = slices.Concat(data, []byte{0})
		case 1:
			spoilt.Data = data[:max(len(data)-1, 1)]
		default:
			spoilt.Data = slices.Concat(data[:1], bytes.Repeat([]byte{0x80}, game.Rand.IntN(6)), data[1:])
		}
		c.Send(packets...)
	}
	type result struct {
		Kinds  map[string]analysis.Tally
		All    analysis.Tally
		Faults []int64
	}
	want, got := result{Kinds: map[string]analysis.Tally{}}, result{Kinds: map[string]analysis.Tally{}}
	count := func(to *result, def *codec.Packet, tally analysis.Tally) {
		tally.Add(to.Kinds[def.Name])
		to.Kinds[def.Name] = tally
	}
	for r, err := range analysis.Records(analysis.FromCapture(tape.Source()), analysis.Options{Verify: true}) {
		if err != nil || r.Type != analysis.PacketRecord {
			continue
		}
		if r.Fault != nil {
			want.Faults = append(want.Faults, want.All.Count)
		}
		tally := analysis.Tally{Count: 1, WireSize: int64(len(r.Packet.Frame)), Size: int64(r.Packet.Size)}
		want.All.Add(tally)
		if r.Packet.Def != nil {
			count(&want, r.Packet.Def, tally)
		}
	}
	needs := analysis.Needs{Faults: true, Bursts: true}
	needs.Totals = func(def *codec.Packet, tally analysis.Tally) { count(&got, def, tally) }
	summary, err := analysis.Analyze(analysis.FromCapture(tape.Source()), analysis.Options{}, &probe{needs,
		func(r *analysis.Record) error {
			switch r.Type {
			case analysis.BurstRecord:
				got.All.Add(r.Burst.All)
			case analysis.PacketRecord:
				got.Faults = append(got.Faults, got.All.Count-r.Burst.All.Count+int64(r.Index))
			}
			return nil
		}})
	if diff := cmp.Diff(want, got); err != nil || diff != "" || len(want.Faults) < 300 || summary.Packets != want.All.Count {
		t.Errorf("%v, %d faults, %d packets\n%s", err, len(want.Faults), summary.Packets, diff)
	}
}

func TestABadPacketWhoseFieldsAreNeededIsCounted(t *testing.T) {
	for _, threshold := range []int{-1, 0, 256} {
		var tape traffic.Tape
		c := traffic.NewNetwork(tape.Add).Dial()
		game := traffic.NewGame(codec.NewCatalog(layout.Builtin()), 769, 1)
		c.Login(game, threshold, nil)
		good := game.Named(layout.Play, layout.Clientbound, "entity_head_rotation", nil)
		bad := good
		bad.Data = slices.Concat(good.Data, []byte{0})
		c.Send(good, bad, good, good, good)
		var whole, broken int
		counter := &probe{analysis.Needs{Packets: analysis.Named("entity_head_rotation")}, func(r *analysis.Record) error {
			switch {
			case r.Packet.Err != nil:
				broken++
			case r.Packet.Fields.Field("headYaw").Kind() == codec.Int:
				whole++
			}
			return nil
		}}
		summary, err := analysis.Analyze(analysis.FromCapture(tape.Source()), analysis.Options{}, counter)
		if err != nil || whole != 4 || broken != 1 || summary.Errors != 1 {
			t.Errorf("threshold %d: %d whole, %d broken, %d counted; %v", threshold, whole, broken, summary.Errors, err)
		}
	}
}
