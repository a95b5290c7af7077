//go:build !libpcap

package capture

import (
	"encoding/binary"
	"math"
	"net/netip"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// networkHeader is SKF_NET_OFF. Loads relative to it find the IP header on any link.
const networkHeader = 1<<32 - 0x100000

// A label is a place in a program that jumps lead to.
type label struct{ at int }

// A program is classic BPF in the making. Without libpcap there is no compiler for filter text.
type program struct {
	instructions   []bpf.Instruction
	jumps          map[int]*label
	accept, reject label
}

// compile returns the kernel's share of the filter. Without a link header, only IP can be read.
func (f *Filter) compile(hasLinkHeader bool) ([]bpf.RawInstruction, error) {
	p := &program{jumps: make(map[int]*label)}
	var once, ipv4, ipv6 label

	// Loopback shows each packet on its way out, and again on its way in.
	p.add(bpf.LoadExtension{Num: bpf.ExtLinkLayerType})
	p.jumpIf(bpf.JumpNotEqual, unix.ARPHRD_LOOPBACK, &once)
	p.add(bpf.LoadExtension{Num: bpf.ExtType})
	p.jumpIf(bpf.JumpEqual, unix.PACKET_OUTGOING, &p.reject)
	p.mark(&once)

	p.add(bpf.LoadExtension{Num: bpf.ExtProto})
	p.jumpIf(bpf.JumpEqual, unix.ETH_P_IP, &ipv4)
	p.jumpIf(bpf.JumpEqual, unix.ETH_P_IPV6, &ipv6)
	if hasLinkHeader {
		p.jump(&p.accept)
	} else {
		p.jump(&p.reject)
	}
	p.mark(&ipv4)
	p.ip(f, ipShape{addressSize: 4, protocol: 9, source: 12})
	p.mark(&ipv6)
	p.ip(f, ipShape{addressSize: 16, protocol: 6, source: 8})

	p.mark(&p.accept)
	p.add(bpf.RetConstant{Val: math.MaxInt32})
	p.mark(&p.reject)
	p.add(bpf.RetConstant{Val: 0})
	for at, to := range p.jumps {
		p.instructions[at] = bpf.Jump{Skip: uint32(to.at - at - 1)}
	}
	return bpf.Assemble(p.instructions)
}

// An ipShape says where a version of IP keeps its fields. The destination follows the source.
type ipShape struct{ addressSize, protocol, source uint32 }

func (p *program) ip(f *Filter, shape ipShape) {
	var tcp, udp, hostMatches label
	p.load(shape.protocol, 1)
	p.jumpIf(bpf.JumpEqual, unix.IPPROTO_TCP, &tcp)
	p.jumpIf(bpf.JumpEqual, unix.IPPROTO_UDP, &udp)
	for _, protocol := range wrappingProtocols() {
		p.jumpIf(bpf.JumpEqual, protocol, &p.accept)
	}
	p.jump(&p.reject)

	p.mark(&udp)
	p.findPorts(shape)
	p.add(bpf.LoadIndirect{Off: networkHeader + 2, Size: 2})
	for _, tunnel := range udpTunnels {
		p.jumpIf(bpf.JumpEqual, uint32(tunnel.port), &p.accept)
	}
	p.jump(&p.reject)

	p.mark(&tcp)
	for _, hosts := range f.Hosts {
		if hosts.Addr().BitLen() == int(8*shape.addressSize) {
			p.jumpIfWithin(shape.source, hosts, &hostMatches)
			p.jumpIfWithin(shape.source+shape.addressSize, hosts, &hostMatches)
		}
	}
	if len(f.Hosts) > 0 {
		p.jump(&p.reject)
	}
	p.mark(&hostMatches)
	if len(f.Ports) == 0 {
		p.jump(&p.accept)
		return
	}
	p.findPorts(shape)
	for _, offset := range []uint32{0, 2} {
		p.add(bpf.LoadIndirect{Off: networkHeader + offset, Size: 2})
		for _, port := range f.Ports {
			p.jumpIf(bpf.JumpEqual, uint32(port), &p.accept)
		}
	}
	p.jump(&p.reject)
}

// findPorts puts the size of the IP header in X. It accepts fragments, which may have no ports.
func (p *program) findPorts(shape ipShape) {
	if shape.addressSize == 16 {
		p.add(bpf.LoadConstant{Dst: bpf.RegX, Val: ipv6Header})
		return
	}
	p.load(6, 2)
	p.jumpIf(bpf.JumpBitsSet, moreFragments|fragmentOffset, &p.accept)
	p.add(bpf.LoadMemShift{Off: networkHeader})
}

func (p *program) jumpIfWithin(offset uint32, hosts netip.Prefix, to *label) {
	var outside label
	address := hosts.Masked().Addr().AsSlice()
	for at := 0; 8*at < hosts.Bits(); at += 4 {
		p.load(offset+uint32(at), 4)
		p.add(bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: ^(math.MaxUint32 >> (hosts.Bits() - 8*at))})
		p.jumpIf(bpf.JumpNotEqual, binary.BigEndian.Uint32(address[at:]), &outside)
	}
	p.jump(to)
	p.mark(&outside)
}

func (p *program) add(instruction bpf.Instruction) {
	p.instructions = append(p.instructions, instruction)
}

func (p *program) load(offset uint32, size int) {
	p.add(bpf.LoadAbsolute{Off: networkHeader + offset, Size: size})
}

func (p *program) mark(here *label) { here.at = len(p.instructions) }

func (p *program) jump(to *label) {
	p.jumps[len(p.instructions)] = to
	p.add(bpf.Jump{})
}

// jumpIf takes two instructions, since a conditional jump reaches only 255 ahead.
func (p *program) jumpIf(test bpf.JumpTest, value uint32, to *label) {
	p.add(bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1})
	p.jump(to)
}
