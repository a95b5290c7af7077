package render

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcdump/mcdump/internal/seeded"
)

func TestClockWritesAsPackageTimeDoes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var c clock
		now := rapid.Int64().Draw(t, "start")
		for _, step := range rapid.SliceOfN(rapid.Int64Range(-2e9, 2e9), 1, 20).Draw(t, "steps") {
			now += step
			for _, at := range []int64{now, now / 1e3 * 1e3, now / 1e9 * 1e9} {
				got, want := string(c.append(nil, at)), time.Unix(0, at).UTC().Format(time.RFC3339Nano)
				if got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	})
}
