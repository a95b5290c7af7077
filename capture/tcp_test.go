package capture

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcdump/mcdump/internal/seeded"
)

func TestTheShortCutReadsAsDescendDoes(t *testing.T) {
	taken := 0
	seeded.Check(t, func(t *rapid.T) {
		whole := join(ipv4Bytes(6, tcpBytes("a payload that could be options")), make([]byte, 4))
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			whole[rapid.SampledFrom([]int{0, 2, 3, 6, 7, 9, 32, 33, 34, 35}).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		}
		for size := range len(whole) + 1 {
			d := dissector{missing: len(whole) - size}
			var got, want Segment
			if !d.usualTCP(whole[:size], &got) {
				continue
			}
			taken++
			if !d.descend(ipLayer, whole[:size], &want) || !reflect.DeepEqual(got, want) {
				t.Fatalf("% x: got %+v, want %+v", whole[:size], got, want)
			}
		}
	})
	if taken == 0 {
		t.Error("the short cut was never taken")
	}
}
