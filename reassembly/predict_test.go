package reassembly_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcdump/mcdump/capture"
	"github.com/mcdump/mcdump/internal/seeded"
	"github.com/mcdump/mcdump/reassembly"
)

// urgent is a flag that reassembly ignores, but for which it predicts no segment.
const urgent capture.Flags = 0x20

// mishap spoils a segment in one of the ways that a network or a peer does.
func mishap(s *capture.Segment, random *rand.Rand) {
	switch random.IntN(8) {
	case 0:
		s.Seq += uint32(random.IntN(41) - 20)
	case 1, 2:
		s.Ack += uint32(random.IntN(41) - 20)
	case 3:
		s.Ack = random.Uint32()
	case 4:
		s.Snapped = random.IntN(len(s.Payload) + 1)
		s.Payload = s.Payload[:len(s.Payload)-s.Snapped]
	case 5:
		s.Flags = []capture.Flags{capture.RST, capture.SYN, capture.SYN | capture.ACK, capture.FIN | capture.ACK, 0}[random.IntN(5)]
	default:
		s.Flags, s.Payload = 0, nil // as good as lost
	}
}

func TestPredictionChangesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		odds := rapid.SampledFrom([]int{4, 20, 100}).Draw(t, "segments for each mishap")
		next := [2]uint32{-uint32(random.IntN(300)), random.Uint32()}
		rigs := [2]*rig{newRig(), newRig()}
		for _, r := range rigs {
			r.Observe = true
			if odds != 20 {
				r.handshake(next[0], next[1])
			}
		}
		for range 400 {
			from, size := random.IntN(2), random.IntN(3)*random.IntN(10)
			s := segment(from, capture.ACK, next[from], next[1-from], strings.Repeat("x", size))
			next[from] += uint32(size)
			if random.IntN(odds) == 0 {
				mishap(&s, random)
			}
			pause := time.Duration(random.IntN(2)*random.IntN(300)) * time.Millisecond
			for i, r := range rigs {
				s.Flags |= urgent * capture.Flags(i)
				r.now += pause
				r.add(s)
				r.events = append(r.events, "|")
			}
		}
		for _, r := range rigs {
			r.Flush()
		}
		isSame := func(a, b reassembly.Segment) bool {
			a.Flags |= urgent
			return a == b
		}
		if !slices.Equal(rigs[0].events, rigs[1].events) || !slices.EqualFunc(rigs[0].seen, rigs[1].seen, isSame) {
			t.Fatalf("got  %q\nwant %q", rigs[0].events, rigs[1].events)
		}
	})
}
