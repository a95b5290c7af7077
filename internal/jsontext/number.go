package jsontext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

const asciiZeros = lowBits * '0'

// mostSmall is the largest number that the tables hold, and mostMedium the largest that two entries make.
const mostSmall, mostMedium = 999, 999_999

// triples holds each small number as three digits, and smallInts each from -mostSmall up as it is written.
// The first character is in the lowest byte.
var (
	triples    [mostSmall + 1]uint32
	smallInts  [2*mostSmall + 1]uint32
	smallSizes [len(smallInts)]uint8
)

func init() {
	for n := range uint32(len(triples)) {
		triples[n] = n/100 | n/10%10<<8 | n%10<<16 | '0'*0x010101
		zeros := 1 - min(n/100, 1) + 1 - min(n/10, 1)
		digits := triples[n] >> (8 * zeros)
		smallInts[mostSmall-n] = digits<<8 | '-'
		smallSizes[mostSmall-n] = uint8(4 - zeros)
		smallInts[mostSmall+n] = digits
		smallSizes[mostSmall+n] = uint8(3 - zeros)
	}
}

// The Put functions write into eight bytes of room, and return the size of the text. The signs and lengths of
// movements are random, so they have no branch on either.

// IsSmall reports whether n has at most three digits.
func IsSmall(n int64) bool { return uint64(n+mostSmall) <= 2*mostSmall }

// IsMedium reports whether n has at most six digits.
func IsMedium(n int64) bool { return uint64(n+mostMedium) <= 2*mostMedium }

// PutSmall writes a number that IsSmall.
func PutSmall(room []byte, n int64) int {
	binary.LittleEndian.PutUint32(room, smallInts[n+mostSmall])
	return int(smallSizes[n+mostSmall])
}

// PutMedium writes a number that IsMedium and not small.
func PutMedium(room []byte, n int64) int {
	sign := n >> 63
	magnitude := uint32((n ^ sign) - sign)
	size := PutSmall(room, (int64(magnitude/1000)^sign)-sign)
	binary.LittleEndian.PutUint32(room[size:], triples[magnitude%1000])
	return size + 3
}

var boolWords = [2][8]byte{{'f', 'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}}

// PutBool writes true or false.
func PutBool(room []byte, b bool) int {
	var one uint8
	if b {
		one = 1
	}
	*(*[8]byte)(room) = boolWords[one&1]
	return len("false") - int(one)
}

// AppendInt appends n in decimal, without quotes.
func AppendInt(dst []byte, n int64) []byte {
	at := len(dst)
	switch {
	case cap(dst) < at+8 || n == math.MinInt64:
		return strconv.AppendInt(dst, n, 10)
	case IsSmall(n):
		return dst[:at+PutSmall(dst[at:at+8:at+8], n)]
	case IsMedium(n):
		return dst[:at+PutMedium(dst[at:at+8:at+8], n)]
	}
	const million = 1000 * 1000
	if IsSmall(n / million) {
		dst = dst[:at+PutSmall(dst[at:at+8:at+8], n/million)]
	} else {
		dst = AppendInt(dst, n/million)
	}
	return appendDigits(dst, uint64(max(n, -n))%million, 6)
}

// appendDigits appends the last 1 to 8 digits of a number below 1e8, with any leading zeros.
func appendDigits(dst []byte, n uint64, count uint) []byte {
	return binary.LittleEndian.AppendUint64(dst, eightDigits(n)>>((64-8*count)&63))[:len(dst)+int(count)]
}

// AppendNanoseconds appends the point and the digits of a fraction of a second, without zeros at the end.
func AppendNanoseconds(dst []byte, nanoseconds uint32) []byte {
	if nanoseconds == 0 {
		return dst
	}
	last := eightDigits(uint64(nanoseconds % 1e8))
	dst = append(dst, '.', '0'+byte(nanoseconds/1e8))
	return binary.LittleEndian.AppendUint64(dst, last)[:len(dst)+8-bits.LeadingZeros64(last^asciiZeros)/8]
}

// eightDigits returns a number below 1e8 with its leading zeros, and the first digit in the lowest byte.
func eightDigits(n uint64) uint64 {
	low := uint32(n)
	return uint64(triples[low/1e6]>>8) | uint64(triples[low/1000%1000])<<16 | uint64(triples[low%1000])<<40
}
