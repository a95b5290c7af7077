// Package codec decodes and encodes packets by their layouts.
//
// A layout compiles, on first use, into a [Program]. A [Tree] runs it over a packet's bytes and
// keeps the result as a flat slice of nodes, each with its byte span; strings and byte arrays stay
// spans, and NBT and arrays of numbers are one validated node. Everything that shows or tests a
// packet reads that tree through [Value]. A failure keeps the part already read.
//
// A Tree is reused from packet to packet, so decoding allocates nothing. Its Values alias both the
// tree and the packet's bytes, and last until the next call of Decode.
//
// [Program.Append] goes the other way. It takes [Data], a mutable tree that is written in Go, as in
// Fields{"message": Text("hi")}, copied from a Value, or parsed from JSON.
package codec
