// Package shortframe steps through the frames that make up most of a game: those that are not deflated, and whose
// length and ID each take one byte. That costs a fraction of identifying each.
package shortframe

import "encoding/binary"

// IDs is how many IDs a short frame can have.
const IDs = 0x80

// A Form is the shape of the short frames of one direction.
type Form struct {
	// Header counts the bytes before the ID: the length, and compression's 0 if that is on.
	Header int
	// zeros has the bits that are clear in a short frame's first four bytes.
	zeros uint32
}

// FormOf returns the form with or without compression.
func FormOf(compressed bool) Form {
	if compressed {
		return Form{2, 0x80ff80}
	}
	return Form{1, 0x8080}
}

// At returns the ID and the size of the frame at an offset, and reports whether it is short and whole.
// It may also refuse a frame of under four bytes that ends the data.
func (f Form) At(data []byte, at int) (id uint8, size int, ok bool) {
	if at+4 > len(data) {
		return 0, 0, false
	}
	word := binary.LittleEndian.Uint32(data[at : at+4 : at+4])
	size = 1 + int(uint8(word))
	if word&f.zeros != 0 || size <= f.Header || at+size > len(data) {
		return 0, 0, false
	}
	return uint8(word>>(8*f.Header&31)) % IDs, size, true
}
