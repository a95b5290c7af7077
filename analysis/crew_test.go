package analysis_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/traffic"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

// crowdedTape has 600 players of two versions, who take turns to get one packet in each segment.
func crowdedTape() traffic.Tape {
	var tape traffic.Tape
	network, catalog := traffic.NewNetwork(tape.Add), codec.NewCatalog(layout.Builtin())
	games := []*traffic.Game{traffic.NewGame(catalog, 47, 1), traffic.NewGame(catalog, 763, 1), traffic.NewGame(catalog, 763, 2)}
	conns := make([]*traffic.Conn, 600)
	for i := range conns {
		conns[i] = network.Dial()
		conns[i].Login(games[i%len(games)], 64+i, nil)
	}
	for round := range 50 {
		for i, c := range conns {
			c.Send(games[i%len(games)].Play(layout.Direction(min(round%5, 1)), 1)...)
		}
	}
	return tape
}

// A pausingSource has its reader flush now and then, as a live one does.
type pausingSource struct {
	capture.Source
	wait         func(time.Time) bool
	every, calls int
}

func (s *pausingSource) OnWait(wait func(time.Time) bool) { s.wait = wait }

func (s *pausingSource) Next(segment *capture.Segment) error {
	s.calls++
	if s.calls%s.every == 0 {
		s.wait(time.Time{})
	}
	return s.Source.Next(segment)
}

// A lister is a Worker that commits a line for each record.
type lister struct {
	pending []string
	commit  func([]string) error
}

func (l *lister) Add(r *analysis.Record) { l.pending = append(l.pending, summarize(r)) }

func (l *lister) Commit() error {
	lines := l.pending
	l.pending = nil
	return l.commit(lines)
}

func summarize(r *analysis.Record) string {
	p := &r.Packet
	return fmt.Sprint(r.Type, r.Conn.ID, r.Player, r.Stamp, p.Protocol, p.Threshold, p.Table.Dir, p.Name(), p.Size)
}

func TestAnyNumberOfCoresGivesTheSameRecords(t *testing.T) {
	tape := crowdedTape()
	// With one segment in each batch, no two share what they are about.
	var want []string
	for r, err := range analysis.Records(analysis.FromCapture(&pausingSource{Source: tape.Source(), every: 1}), analysis.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, summarize(r))
	}
	runtime.LockOSThread() // as a program with a window does
	defer runtime.UnlockOSThread()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 3, 8} {
		for _, every := range []int{97, len(tape)} {
			runtime.GOMAXPROCS(cores)
			var got []string
			commits := 0
			worker := lister{commit: func(lines []string) error {
				got = append(got, lines...)
				commits++
				if commits%64 == 3 {
					time.Sleep(2 * time.Millisecond) // so that the others run out of desks
				}
				return nil
			}}
			input := analysis.FromCapture(&pausingSource{Source: tape.Source(), every: every})
			_, err := analysis.Run(input, analysis.Options{}, func() analysis.Worker { return new(worker) })
			if err != nil || commits < 4 || len(want) < 30_000 || !slices.Equal(got, want) {
				t.Errorf("%d cores, %d commits: %d records differ from the %d wanted; %v", cores, commits, len(got), len(want), err)
			}
		}
	}
}

func TestACommitsErrorStopsEveryCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	tape := busyTape()
	full, commits := errors.New("full"), 0
	commit := func([]string) error {
		commits++
		if commits == 6 {
			return full
		}
		return nil
	}
	source := &pausingSource{Source: tape.Source(), every: 10}
	_, err := analysis.Run(analysis.FromCapture(source), analysis.Options{}, func() analysis.Worker { return &lister{commit: commit} })
	if !errors.Is(err, full) || commits != 6 || source.calls > len(tape)/2 {
		t.Errorf("got %v after %d commits and %d of %d segments", err, commits, source.calls, len(tape))
	}
}

func TestWordyWorkersCommitShorterStretchesOfTheSameRecords(t *testing.T) {
	tape := crowdedTape()
	run := func(options analysis.Options) (lines []string, longest int) {
		newWorker := func() analysis.Worker {
			return &lister{commit: func(stretch []string) error {
				lines = append(lines, stretch...)
				longest = max(longest, len(stretch))
				return nil
			}}
		}
		if _, err := analysis.Run(analysis.FromCapture(tape.Source()), options, newWorker); err != nil {
			t.Fatal(err)
		}
		return lines, longest
	}
	want, usual := run(analysis.Options{})
	got, short := run(analysis.Options{Wordy: true})
	if !slices.Equal(got, want) {
		t.Error("the records differ")
	}
	if short > usual/2 {
		t.Errorf("the longest stretch has %d records, against the usual %d", short, usual)
	}
}
