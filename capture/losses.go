package capture

import (
	"fmt"
	"io"
)

// A loss is a reason for passing over records. Each is reported once, at the end, since there
// may be millions of such records.
type loss struct {
	kind string
	link linkType // for KindUnsupportedLink
}

type tally struct {
	loss
	firstRecord, count int64
}

func (d *dissector) lose(why loss, record int64) {
	for i := range d.losses {
		if d.losses[i].loss == why {
			d.losses[i].count++
			return
		}
	}
	d.losses = append(d.losses, tally{why, record, 1})
}

// onlyUnsupportedLink returns a link type if no record had one that can be read.
func (d *dissector) onlyUnsupportedLink() (linkType, bool) {
	var unsupported int64
	for _, lost := range d.losses {
		if lost.kind == KindUnsupportedLink {
			unsupported += lost.count
		}
	}
	if unsupported == 0 || unsupported < d.last.Record {
		return 0, false
	}
	return d.losses[0].link, true
}

// nextLoss is called at the end of the capture. It returns each loss in turn, then io.EOF.
func (d *dissector) nextLoss() error {
	for len(d.fragments.oldest) > 0 {
		d.dropOldestDatagram()
	}
	if len(d.losses) == 0 {
		return io.EOF
	}
	lost := d.losses[0]
	d.losses = d.losses[1:]
	var what string
	switch lost.kind {
	case KindUnsupportedLink:
		what = fmt.Sprintf("records of %v, which is not supported", lost.link)
	case KindIncompleteFragments:
		what = "IP packets that lack a fragment (a capture filter on ports keeps only the first)"
	case KindSnappedHeaders:
		what = "records that end inside the TCP header (capture with tcpdump -s 0)"
	case KindEncryptedLink:
		what = "encrypted Wi-Fi frames (capture on the computer itself, not in monitor mode)"
	}
	return d.problem(lost.kind, fmt.Sprintf("skipped %s: %d, the first at frame %d", what, lost.count, lost.firstRecord))
}

func (d *dissector) problem(kind, message string) *Problem {
	return &Problem{Stamp: d.last, Kind: kind, Message: message}
}
