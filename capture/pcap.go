package capture

import (
	"fmt"
	"time"
)

const (
	pcapMicroseconds = 0xa1b2c3d4
	pcapNanoseconds  = 0xa1b23c4d
	// pcapModified has longer record headers. Some home routers write it.
	pcapModified = 0xa1b2cd34

	pcapFileHeader = 24
	// maxPcapRecord is twice the largest packet of Linux's BIG TCP.
	maxPcapRecord = 1 << 20
)

// A pcapReader reads the classic format.
type pcapReader struct {
	*window
	order        byteOrder
	link         link
	recordHeader int
	tick         int64 // nanoseconds in one unit of a record's fraction of a second
	lastSecond   int64
}

// pcapOrder reports whether b starts with pcap's magic number, and in which byte order.
func pcapOrder(b []byte) (byteOrder, bool) {
	for _, order := range [...]byteOrder{{big: false}, {big: true}} {
		switch order.uint32(b) {
		case pcapMicroseconds, pcapNanoseconds, pcapModified:
			return order, true
		}
	}
	return byteOrder{}, false
}

func (p *pcapReader) readFileHeader() error {
	if !p.has(pcapFileHeader) {
		return p.end()
	}
	p.order, _ = pcapOrder(p.unread)
	p.recordHeader, p.tick = 16, int64(time.Microsecond)
	switch p.order.uint32(p.unread) {
	case pcapNanoseconds:
		p.tick = 1
	case pcapModified:
		p.recordHeader = 24
	}
	// The field's upper half tells of checksums after each packet, which IP's length leaves out.
	p.link = newLink(linkType(p.order.uint32(p.unread[20:])), p.order)
	p.skip(pcapFileHeader)
	return nil
}

func (p *pcapReader) next(r *record) error {
	if !p.holdsRecord() {
		if err := p.findRecord(); err != nil {
			return err
		}
	}
	b := p.unread
	seconds, fraction := p.order.pair((*[8]byte)(b[:16]))
	captured, length := p.order.pair((*[8]byte)(b[8:16]))
	size := p.recordHeader + int(captured)
	p.lastSecond = int64(seconds)
	r.unixNano = int64(seconds)*int64(time.Second) + int64(fraction)*p.tick
	r.link = p.link
	r.length = int(length)
	r.data, p.unread = b[p.recordHeader:size], b[size:]
	return nil
}

// holdsRecord reports whether a whole record with data is at hand, which spares findRecord.
func (p *pcapReader) holdsRecord() bool {
	b := p.unread
	return len(b) > 16 && int64(p.order.uint32(b[8:12])-1) < int64(min(len(b)-p.recordHeader, maxPcapRecord))
}

// findRecord reads until the next record is whole.
func (p *pcapReader) findRecord() error {
	for {
		if !p.has(p.recordHeader) {
			return p.end()
		}
		// Files joined by cat have a header in the middle. It has a zone of 0 where a record
		// has its length.
		if p.order.uint32(p.unread[8:]) != 0 {
			break
		}
		if [16]byte(p.unread) == [16]byte{} {
			return p.resync("zeros where a record should be", p.recordHeader, p.atRecord)
		}
		if _, isHeader := pcapOrder(p.unread); !isHeader {
			break
		}
		if err := p.readFileHeader(); err != nil {
			return err
		}
	}
	captured := p.order.uint32(p.unread[8:])
	if captured > maxPcapRecord {
		return p.resync(fmt.Sprintf("a record claims %d bytes", captured), p.recordHeader, p.atRecord)
	}
	if !p.has(p.recordHeader + int(captured)) {
		return p.end()
	}
	return nil
}

// atRecord reports whether a credible record follows: one with sound lengths, within a
// day of the last.
func (p *pcapReader) atRecord() bool {
	const day = 24 * 60 * 60
	b := p.unread
	elapsed := int64(p.order.uint32(b)) - p.lastSecond
	captured := p.order.uint32(b[8:])
	length := p.order.uint32(b[12:])
	return (p.lastSecond == 0 && captured == length || p.lastSecond != 0 && -day < elapsed && elapsed < day) &&
		int64(p.order.uint32(b[4:]))*p.tick < int64(time.Second) &&
		ipv4Header <= captured && captured <= length && length <= maxPcapRecord
}
