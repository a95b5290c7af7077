package page

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcdump/mcdump/analysis/lag"
	"github.com/mcdump/mcdump/analysis/stats"
)

const (
	// maxSteps bounds the points of a line, maxTicks the labels of the axis, and maxBands the shaded spans.
	maxSteps, maxTicks, maxBands = 400, 7, 200
	// The charts are drawn in a box of this size, which the page stretches.
	boxWidth, boxHeight = 1000, 100
)

// An axis is the time that all charts share, in steps of equal length.
type axis struct {
	start, end time.Time
	step       time.Duration
	steps      int
}

type tick struct {
	X, Percent, Label string
}

// roundStep returns the shortest length of time that a clock counts in, from least on.
func roundStep(least time.Duration) time.Duration {
	const day = 24 * time.Hour
	for _, unit := range [...]struct {
		length    time.Duration
		multiples []time.Duration
	}{
		{time.Millisecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}},
		{time.Second, []time.Duration{1, 2, 5, 10, 15, 30}},
		{time.Minute, []time.Duration{1, 2, 5, 10, 15, 30}},
		{time.Hour, []time.Duration{1, 2, 3, 6, 12}},
	} {
		for _, n := range unit.multiples {
			if n*unit.length >= least {
				return n * unit.length
			}
		}
	}
	return (least + day - 1) / day * day
}

func newAxis(traffic *stats.Report) axis {
	if len(traffic.Timeline) == 0 {
		return axis{}
	}
	a := axis{start: traffic.Timeline[0].Start}
	a.end = traffic.Timeline[len(traffic.Timeline)-1].Start.Add(traffic.Step)
	length := a.end.Sub(a.start)
	// Within a second, traffic shows only the ticks.
	const fewestSteps = 20
	a.step = roundStep(max(length/maxSteps, min(length/fewestSteps, time.Second), traffic.Step))
	a.steps = int((length-1)/a.step) + 1
	return a
}

func (a axis) span() string {
	const date = "2 January 2006, "
	start, end := a.start.UTC(), a.end.UTC()
	if start.Format(date) == end.Format(date) {
		return start.Format(date+time.TimeOnly) + " to " + clock(end) + " UTC"
	}
	return start.Format(date+time.TimeOnly) + " to " + end.Format(date+time.TimeOnly) + " UTC"
}

// position returns how many steps a time is from the start.
func (a axis) position(t time.Time) float64 {
	return min(max(float64(t.Sub(a.start))/float64(a.step), 0), float64(a.steps))
}

func (a axis) x(position float64) float64 { return boxWidth * position / float64(a.steps) }

func coordinate(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) }

// label writes a time as exactly as a step of some length needs.
func label(t time.Time, step time.Duration) string {
	switch t = t.UTC(); {
	case step < time.Second/10:
		return t.Format("15:04:05.000")
	case step < time.Second:
		return t.Format("15:04:05.0")
	case step < time.Minute:
		return clock(t)
	case step < 6*time.Hour:
		return t.Format("15:04")
	}
	return t.Format("2 Jan 15:04")
}

// Step is for the template, as are Ticks and Times.
func (a axis) Step() string { return duration(a.step) }

func (a axis) Ticks() (ticks []tick) {
	// These are shares of the axis on a screen of 320 pixels: a letter in a wide font, and the margin on the right.
	const letter, margin = 0.034, 0.05
	length := a.end.Sub(a.start)
	width := func(every time.Duration) float64 {
		return letter * float64(max(len(label(a.start, every)), len(label(a.end, every))))
	}
	every := roundStep(length / maxTicks)
	// A narrow screen shows every other label.
	for 2*float64(every) < width(every)*float64(length) {
		every = roundStep(every + 1)
	}
	for t := a.start.Truncate(every); t.Before(a.end); t = t.Add(every) {
		x := a.x(a.position(t))
		if !t.Before(a.start) && x/boxWidth+width(every)/2 <= 1+margin {
			ticks = append(ticks, tick{coordinate(x), coordinate(100 * x / boxWidth), label(t, every)})
		}
	}
	return ticks
}

func (a axis) Times() string {
	times := make([]string, a.steps)
	for i := range times {
		times[i] = label(a.start.Add(time.Duration(i)*a.step), a.step)
	}
	return strings.Join(times, "|")
}

// A measure sums up the values that overlap a step, each weighted by how far it does.
type measure struct{ sum, weight, highest, lowest float64 }

func (m measure) mean() float64 { return m.sum / m.weight }
func (m measure) max() float64  { return m.highest }
func (m measure) min() float64  { return m.lowest }

func (a axis) add(steps []measure, from, to time.Time, value float64) {
	first, last := a.position(from), a.position(to)
	for i := int(first); float64(i) < last; i++ {
		m := &steps[i]
		if m.weight == 0 {
			m.lowest = value
		}
		weight := min(last, float64(i+1)) - max(first, float64(i))
		m.sum += value * weight
		m.weight += weight
		m.highest, m.lowest = max(m.highest, value), min(m.lowest, value)
	}
}

type chart struct {
	Title string
	// Top and Middle label the scale.
	Top, Middle string
	Lines       []line
	Bands       []band
}

type line struct{ Name, Class, Path, Area, Values string }

type band struct{ X, Width, Title string }

// A reading is one line of a chart: a name, and how a step's value is taken from its measure.
type reading struct {
	name  string
	steps []measure
	value func(measure) float64
}

func (a axis) charts(traffic *stats.Report, lagged *lag.Report) []chart {
	newSteps := func() []measure { return make([]measure, a.steps) }
	bytes := newSteps()
	ticks := newSteps()
	roundTrips := newSteps()
	worst := newSteps()
	for _, slice := range traffic.Timeline {
		a.add(bytes, slice.Start, slice.Start.Add(traffic.Step), float64(slice.WireSize)/traffic.Step.Seconds())
	}
	for _, server := range lagged.Servers {
		for _, s := range server.Timeline {
			from := lagged.Start.Add(s.From)
			to := lagged.Start.Add(s.To)
			if s.HasTicks {
				a.add(ticks, from, to, s.TicksPerSecond)
			}
			if s.RoundTrip > 0 {
				a.add(roundTrips, from, to, 1000*s.RoundTrip.Seconds())
				a.add(worst, from, to, 1000*s.WorstRoundTrip.Seconds())
			}
		}
	}
	pace := reading{"the server", ticks, measure.mean}
	if len(lagged.Servers) > 1 {
		pace = reading{"the slowest server", ticks, measure.min}
	}
	perSecond := func(n float64) string { return strconv.FormatFloat(math.Round(10*n)/10, 'f', -1, 64) }
	charts := []chart{
		a.chart("Bandwidth", math.Inf(1), rate, reading{"both directions", bytes, measure.mean}),
		a.chart("Ticks a second", usualPace(ticks), perSecond, pace),
		a.chart("Round trips", math.Inf(1), milliseconds,
			reading{"mean", roundTrips, measure.mean}, reading{"worst", worst, measure.max}),
	}
	charts[1].Bands, charts[2].Bands = a.bands(lagged, true), a.bands(lagged, false)
	return charts
}

// bands shades the episodes that are about the server's pace, or else the others.
func (a axis) bands(lagged *lag.Report, ofPace bool) (bands []band) {
	const narrowest = 3
	for _, e := range lagged.Episodes {
		isPace := e.Cause == lag.SlowTicks || e.Cause == lag.ServerFrozen
		if len(bands) == maxBands || isPace != ofPace {
			continue
		}
		from := a.x(a.position(lagged.Start.Add(e.From)))
		to := a.x(a.position(lagged.Start.Add(e.To)))
		bands = append(bands, band{coordinate(from), coordinate(max(to-from, narrowest)), words(e.Cause)})
	}
	return bands
}

// usualPace returns the median of the ticks a second, or the game's 20 if that is more. The burst in which a server
// catches up would dwarf the rest.
func usualPace(ticks []measure) float64 {
	const normal = 20
	var rates []float64
	for _, m := range ticks {
		if m.weight > 0 {
			rates = append(rates, m.mean())
		}
	}
	if len(rates) == 0 {
		return normal
	}
	slices.Sort(rates)
	return max(rates[len(rates)/2], normal)
}

// chart draws readings on one scale, which need not reach beyond most.
func (a axis) chart(title string, most float64, format func(float64) string, readings ...reading) chart {
	highest, measured := 0.0, false
	for _, r := range readings {
		for _, m := range r.steps {
			if m.weight > 0 {
				highest = max(highest, r.value(m))
				measured = true
			}
		}
	}
	if !measured {
		return chart{Title: title}
	}
	top := roundTop(min(highest, most))
	short := strings.NewReplacer(".0 ", " ")
	c := chart{Title: title, Top: short.Replace(format(top)), Middle: short.Replace(format(top / 2))}
	for i, r := range readings {
		l := a.line(r, top, format)
		l.Class = [...]string{"first", "second"}[i]
		c.Lines = append(c.Lines, l)
	}
	if len(readings) > 1 {
		c.Lines[1].Area = ""
	}
	return c
}

// roundTop returns the top of a scale. A line may rise a little over it, so that 20.1 ticks are drawn against 20.
func roundTop(highest float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, n := range [...]float64{1, 2, 3, 4, 6, 8} {
			if 1.04*n*power >= highest {
				return n * power
			}
		}
	}
}

// line draws each run of measured steps, and the area under it.
func (a axis) line(r reading, top float64, format func(float64) string) line {
	var path, area strings.Builder
	values := make([]string, a.steps)
	for i, m := range r.steps {
		if m.weight == 0 {
			continue
		}
		values[i] = format(r.value(m))
		x := coordinate(a.x(float64(i) + 0.5))
		y := coordinate(boxHeight * (1 - min(r.value(m)/top, 1)))
		if i == 0 || r.steps[i-1].weight == 0 {
			fmt.Fprintf(&path, "M%s %s", x, y)
			fmt.Fprintf(&area, "M%s %d", x, boxHeight)
		}
		fmt.Fprintf(&path, "L%s %s", x, y)
		fmt.Fprintf(&area, "L%s %s", x, y)
		if i+1 == a.steps || r.steps[i+1].weight == 0 {
			fmt.Fprintf(&area, "V%dZ", boxHeight)
		}
	}
	return line{Name: r.name, Path: path.String(), Area: area.String(), Values: strings.Join(values, "|")}
}
