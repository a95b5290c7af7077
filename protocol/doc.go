// Package protocol follows Minecraft Java Edition connections, without doing any I/O.
//
// A [Session] takes the bytes of one connection's two directions. It recognises the handshake,
// tracks state, compression and cipher for each direction, and hands whole frames to its [Handler],
// each [Run] of them with the [Context] needed to read it. A [Decoder] then turns frames into
// [Packet] values, on any goroutine. The session itself decodes only the few packets that change
// how later ones are read.
//
// Where bytes are missing, or the start was not seen, the session finds its place again by trial:
// it decodes candidate frames without side effects and adds up the evidence for them.
package protocol
