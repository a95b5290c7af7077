// Package client talks to a server.
//
// [Ping] asks for its status. [Dial] opens a connection, on which [Conn.Handle] registers handlers by
// packet name, [Conn.Run] logs in and serves them, and [Conn.Send] and [Conn.Chat] send. Compression,
// encryption, the configuration phase, keep-alives and chat signing are taken care of. Nothing of the
// game is: a Conn does not move, confirm teleports or keep a world.
package client
