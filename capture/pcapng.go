package capture

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"time"
)

// The types of pcapng block.
const (
	sectionBlock        = 0x0a0d0d0a
	interfaceBlock      = 1
	obsoletePacketBlock = 2
	simplePacketBlock   = 3
	enhancedPacketBlock = 6

	// These hold no packet, but Wireshark gives each a frame number.
	journalBlock       = 9
	sysdigBlock        = 0x204
	sysdigV2Block      = 0x216
	sysdigV2LargeBlock = 0x221
	customBlock        = 0x00000bad
	localCustomBlock   = 0x40000bad
)

const (
	byteOrderMagic = 0x1a2b3c4d
	// blockFrame is a block's type and the two copies of its length.
	blockFrame = 12
	// packetHeader is the fixed part of an enhanced or obsolete packet block's body.
	packetHeader  = 20
	maxBlock      = 16 << 20
	maxInterfaces = 1 << 16

	optionComment    = 1
	optionResolution = 9
	optionOffset     = 14
)

// A pcapngReader reads pcapng: any number of sections, each with its own byte order and
// interfaces.
type pcapngReader struct {
	*window
	order      byteOrder
	interfaces []pcapngInterface
	// lastTime stands in for the time of blocks that have none.
	lastTime int64
}

type pcapngInterface struct {
	link           link
	snapLength     uint32
	ticksPerSecond uint64
	tick           int64 // in nanoseconds, or 0 if that is not a whole number
	offset         int64 // nanoseconds to add to each time
}

func (p *pcapngReader) next(r *record) error {
	for {
		if !p.has(blockFrame) {
			return p.end()
		}
		kind, size, order := p.blockHeader()
		if size < blockFrame || size > maxBlock {
			return p.resync(fmt.Sprintf("a block claims %d bytes", size), blockFrame, p.atBlock)
		}
		// Some writers leave the padding out of the length.
		padded := pad4(size)
		if !p.has(padded) {
			return p.end()
		}
		block := p.unread[:padded]
		if pad4(int(order.uint32(block[padded-4:padded:padded]))) != padded {
			return p.resync("a block's two lengths differ", blockFrame, p.atBlock)
		}
		body := block[8 : padded-4]
		p.skip(padded)

		var sound bool
		switch kind {
		case enhancedPacketBlock, obsoletePacketBlock:
			sound = p.readPacket(r, kind, body)
		case simplePacketBlock:
			sound = p.readSimplePacket(r, body)
		case journalBlock, sysdigBlock, sysdigV2Block, sysdigV2LargeBlock, customBlock, localCustomBlock:
			*r = record{unixNano: p.lastTime, link: link{first: noLayer}}
			return nil
		case sectionBlock:
			p.order = order
			p.interfaces = p.interfaces[:0]
			continue
		case interfaceBlock:
			if p.addInterface(body) {
				continue
			}
		default:
			continue
		}
		if !sound {
			return &damage{cause: "a block is too short, or names an interface that the file lacks", bytes: int64(padded)}
		}
		return nil
	}
}

// blockHeader returns the type, size and byte order of the next block.
func (p *pcapngReader) blockHeader() (kind uint32, size int, order byteOrder) {
	header := (*[blockFrame]byte)(p.unread)
	order = p.order
	if binary.BigEndian.Uint32(header[:]) == sectionBlock { // it reads the same in either order
		order.big = binary.BigEndian.Uint32(header[8:]) == byteOrderMagic
	}
	kind, length := order.pair((*[8]byte)(header[:]))
	return kind, int(length), order
}

// atBlock reports whether a credible packet, interface or section follows.
func (p *pcapngReader) atBlock() bool {
	kind, size, order := p.blockHeader()
	return (kind == enhancedPacketBlock || kind == interfaceBlock || kind == sectionBlock) &&
		size > blockFrame && size <= maxPcapRecord && size%4 == 0 &&
		p.has(size) && int(order.uint32(p.unread[size-4:])) == size
}

func (p *pcapngReader) readPacket(r *record, kind uint32, body []byte) bool {
	if len(body) < packetHeader {
		return false
	}
	index := p.order.uint32(body)
	if kind == obsoletePacketBlock {
		index = uint32(p.order.uint16(body))
	}
	high, low := p.order.pair((*[8]byte)(body[4:12]))
	captured, length := p.order.pair((*[8]byte)(body[12:20]))
	if uint(index) >= uint(len(p.interfaces)) || uint(captured) > uint(len(body)-packetHeader) {
		return false
	}
	from := &p.interfaces[index]
	p.lastTime = from.unixNano(uint64(high)<<32 | uint64(low))
	r.unixNano = p.lastTime
	r.link = from.link
	r.data = body[packetHeader : packetHeader+int(captured)]
	r.length = int(length)
	r.comment = ""
	if end := packetHeader + pad4(int(captured)); end < len(body) {
		r.comment = string(p.option(body[end:], optionComment))
	}
	return true
}

// option returns the value of a block's first option with a code, or nil.
func (p *pcapngReader) option(options []byte, wanted uint16) []byte {
	for len(options) >= 4 {
		code := p.order.uint16(options)
		size := int(p.order.uint16(options[2:]))
		if code == 0 || 4+pad4(size) > len(options) {
			break
		}
		if code == wanted {
			return options[4 : 4+size]
		}
		options = options[4+pad4(size):]
	}
	return nil
}

func (p *pcapngReader) readSimplePacket(r *record, body []byte) bool {
	if len(body) < 4 || len(p.interfaces) == 0 {
		return false
	}
	from := &p.interfaces[0]
	length := int(p.order.uint32(body))
	captured := min(length, len(body)-4)
	if from.snapLength != 0 {
		captured = min(captured, int(from.snapLength))
	}
	*r = record{unixNano: p.lastTime, link: from.link, data: body[4 : 4+captured], length: length}
	return true
}

func (p *pcapngReader) addInterface(body []byte) bool {
	if len(body) < 8 || len(p.interfaces) == maxInterfaces {
		return false
	}
	added := pcapngInterface{
		link:           newLink(linkType(p.order.uint16(body)), p.order),
		snapLength:     p.order.uint32(body[4:]),
		ticksPerSecond: 1e6,
	}
	if value := p.option(body[8:], optionResolution); len(value) == 1 {
		added.ticksPerSecond = ticksPerSecond(value[0])
	}
	if value := p.option(body[8:], optionOffset); len(value) == 8 {
		added.offset = int64(p.order.uint64(value)) * int64(time.Second)
	}
	if uint64(time.Second)%added.ticksPerSecond == 0 {
		added.tick = int64(uint64(time.Second) / added.ticksPerSecond)
	}
	p.interfaces = append(p.interfaces, added)
	return true
}

// ticksPerSecond reads a resolution: a power of ten, or of two if the top bit is set.
func ticksPerSecond(resolution byte) uint64 {
	if resolution&0x80 != 0 {
		return 1 << min(resolution&0x7f, 63)
	}
	ticks := uint64(1)
	for range min(resolution, 19) {
		ticks *= 10
	}
	return ticks
}

func (i *pcapngInterface) unixNano(ticks uint64) int64 {
	if i.tick != 0 {
		return int64(ticks)*i.tick + i.offset
	}
	high, low := bits.Mul64(ticks, uint64(time.Second))
	nanoseconds, _ := bits.Div64(high%i.ticksPerSecond, low, i.ticksPerSecond)
	return int64(nanoseconds) + i.offset
}

func pad4(n int) int { return (n + 3) &^ 3 }
