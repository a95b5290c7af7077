package capture

import (
	"net/netip"
	"slices"
	"time"
)

// A Side is one end of a Conversation.
type Side uint8

// The client opens the connection.
const (
	Client Side = iota
	Server
)

func (s Side) other() Side { return Server - s }

// A Conversation makes up the segments of one TCP connection. Without Open, it looks like a
// connection that began before the capture did. It is not safe for concurrent use.
type Conversation struct {
	// MaxPayload is the size at which Send splits. It may be changed at any time, to 1 or more.
	MaxPayload int

	emit    func(*Segment) error
	ends    [2]conversationEnd
	segment Segment
}

type conversationEnd struct {
	address  netip.AddrPort
	next     uint32 // sequence number
	finished bool
}

// NewConversation returns a Conversation that passes each segment to emit, which may be a
// Writer's WriteSegment. A segment is valid only during the call, and its Record is 0.
func NewConversation(client, server netip.AddrPort, emit func(*Segment) error) *Conversation {
	return &Conversation{MaxPayload: maxPayload, emit: emit, ends: [2]conversationEnd{{address: client}, {address: server}}}
}

// Open makes the three-way handshake.
func (c *Conversation) Open(at time.Time) error {
	// As in real TCP, the clock tells a connection from an earlier one on the same ports.
	start := uint32(at.UnixMicro())
	c.ends[Client] = conversationEnd{address: c.ends[Client].address, next: start}
	c.ends[Server] = conversationEnd{address: c.ends[Server].address, next: ^start}
	if err := c.send(Client, at, SYN, nil); err != nil {
		return err
	}
	if err := c.send(Server, at, SYN|ACK, nil); err != nil {
		return err
	}
	return c.send(Client, at, ACK, nil)
}

// Send sends data, acknowledging all that the other side has sent.
func (c *Conversation) Send(from Side, at time.Time, data []byte) error {
	for payload := range slices.Chunk(data, c.MaxPayload) {
		if err := c.send(from, at, PSH|ACK, payload); err != nil {
			return err
		}
	}
	return nil
}

// Finish ends one direction with a FIN, which the other side acknowledges. It does nothing
// if that direction has ended.
func (c *Conversation) Finish(from Side, at time.Time) error {
	if c.ends[from].finished {
		return nil
	}
	c.ends[from].finished = true
	if err := c.send(from, at, FIN|ACK, nil); err != nil {
		return err
	}
	return c.send(from.other(), at, ACK, nil)
}

// Close finishes both directions, that of first before the other.
func (c *Conversation) Close(first Side, at time.Time) error {
	if err := c.Finish(first, at); err != nil {
		return err
	}
	return c.Finish(first.other(), at)
}

// Reset ends both directions with an RST.
func (c *Conversation) Reset(from Side, at time.Time) error {
	c.ends[Client].finished, c.ends[Server].finished = true, true
	return c.send(from, at, RST|ACK, nil)
}

func (c *Conversation) send(from Side, at time.Time, flags Flags, payload []byte) error {
	src, dst := &c.ends[from], &c.ends[from.other()]
	c.segment = Segment{
		Stamp: Stamp{UnixNano: at.UnixNano()},
		Src:   src.address, Dst: dst.address, Seq: src.next, Flags: flags, Payload: payload,
	}
	if flags&ACK != 0 {
		c.segment.Ack = dst.next
	}
	src.next += uint32(len(payload))
	if flags&(SYN|FIN) != 0 {
		src.next++
	}
	return c.emit(&c.segment)
}
