package render_test

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/traffic"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/render"
)

func TestCSVNoticesKeepTheirOrderOnAnyNumberOfCores(t *testing.T) {
	var tape traffic.Tape
	conn := traffic.NewNetwork(tape.Add).Dial()
	game := traffic.NewGame(codec.NewCatalog(layout.Builtin()), 47, 1)
	conn.Login(game, 256, nil)
	for i := range 2000 {
		before := len(tape)
		conn.Tick(game, 40)
		if i%20 == 10 {
			tape = slices.Delete(tape, before, before+1)
		}
	}
	columns, err := render.ParseColumns(nil, layout.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	noticesOn := func(cores int) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var rows, notices bytes.Buffer
		newFormat := func() render.Format { return columns.NewCSV(&notices) }
		if _, err := render.Write(&rows, analysis.FromCapture(tape.Source()), analysis.Options{}, newFormat); err != nil {
			t.Fatal(err)
		}
		return notices.String()
	}
	want := noticesOn(1)
	if got := noticesOn(4); got != want || strings.Count(want, "gap") < 100 {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
