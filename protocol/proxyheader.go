package protocol

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

const (
	proxyV1Start   = "PROXY "
	proxyV1MaxSize = 107
	proxyV2Start   = "\r\n\r\n\x00\r\nQUIT\n"
)

// startsWith tells whether data begins with prefix, or may yet.
func startsWith(data []byte, prefix string) verdict {
	n := min(len(data), len(prefix))
	switch {
	case string(data[:n]) != prefix[:n]:
		return no
	case n < len(prefix):
		return maybe
	}
	return yes
}

// readProxyHeader reads HAProxy's PROXY header. The client is invalid where the header names none.
func readProxyHeader(data []byte) (client netip.AddrPort, size int, v verdict) {
	if v = startsWith(data, proxyV1Start); v == yes {
		return readProxyV1(data)
	} else if v == maybe {
		return client, 0, maybe
	}
	if v = startsWith(data, proxyV2Start); v != yes {
		return client, 0, v
	}
	const fixedSize = 16
	if len(data) < fixedSize {
		return client, 0, maybe
	}
	if size = fixedSize + int(binary.BigEndian.Uint16(data[14:])); len(data) < size {
		return client, 0, maybe
	}
	const proxiedCommand, inet, inet6 = 0x21, 1, 2
	addressSize := [16]int{inet: 4, inet6: 16}[data[13]>>4]
	if body := data[fixedSize:size]; data[12] == proxiedCommand && addressSize > 0 && len(body) >= 2*addressSize+4 {
		address, _ := netip.AddrFromSlice(body[:addressSize])
		client = netip.AddrPortFrom(address, binary.BigEndian.Uint16(body[2*addressSize:]))
	}
	return client, size, yes
}

func readProxyV1(data []byte) (client netip.AddrPort, size int, v verdict) {
	line, _, found := bytes.Cut(data[:min(len(data), proxyV1MaxSize)], []byte("\r\n"))
	switch {
	case !found && len(data) < proxyV1MaxSize:
		return client, 0, maybe
	case !found:
		return client, 0, no
	}
	// PROXY TCP4 source destination source-port destination-port
	if words := strings.Fields(string(line)); len(words) == 6 && words[1] != "UNKNOWN" {
		address, addressErr := netip.ParseAddr(words[2])
		port, portErr := strconv.ParseUint(words[4], 10, 16)
		if addressErr == nil && portErr == nil {
			client = netip.AddrPortFrom(address.WithZone(""), uint16(port))
		}
	}
	return client, len(line) + 2, yes
}
