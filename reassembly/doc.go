// Package reassembly turns TCP segments into ordered bytes, with explicit gaps and closes.
//
// Each byte is delivered once, whatever was reordered, repeated or overlapped. The two directions
// are delivered in causal order: a segment waits until the bytes that it acknowledges have been
// delivered or given up, so that a reply never comes before its request.
//
// Missing bytes are given up once the receiver has acknowledged past them and a short grace has
// run out (a capture can hold an acknowledgement before its data), or on a time or memory bound.
// All times are capture time, so the result does not depend on the speed of reading.
package reassembly
