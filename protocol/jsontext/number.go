package jsontext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

const asciiZeros = lowBits * '0'

// AppendInt appends n in decimal, without quotes.
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) < 10 {
		return append(dst, '0'+byte(n))
	}
	// The signs of movements are random, so a branch on them would often be mispredicted.
	sign := n >> 63
	magnitude := uint64((n ^ sign) - sign)
	dst = append(dst, '-')[:len(dst)-int(sign)]
	switch {
	case magnitude < 1e8:
		return appendLeading(dst, magnitude)
	case magnitude < 1e16:
		dst = appendLeading(dst, magnitude/1e8)
	default:
		dst = appendLeading(dst, magnitude/1e16)
		dst = binary.LittleEndian.AppendUint64(dst, eightDigits(magnitude/1e8%1e8)|asciiZeros)
	}
	return binary.LittleEndian.AppendUint64(dst, eightDigits(magnitude%1e8)|asciiZeros)
}

// appendLeading appends n, from 1 to 99,999,999, without leading zeros.
func appendLeading(dst []byte, n uint64) []byte {
	digits := eightDigits(n)
	zeros := uint(bits.TrailingZeros64(digits)) / 8
	dst = binary.LittleEndian.AppendUint64(dst, digits>>(zeros*8&63)|asciiZeros)
	return dst[:len(dst)-int(zeros)]
}

// eightDigits spreads the decimal digits of n, which is below 1e8, over a word, the first in the lowest byte.
// It halves every lane at once, dividing by multiplication.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0xf000f000f000f
	return tens | (twos-10*tens)<<8
}

// AppendFloat32 is AppendFloat64 for a number that will be read back as a float32.
func AppendFloat32(dst []byte, f float32) []byte {
	return appendFloat(dst, float64(f), 32, 1<<24)
}

// AppendFloat64 appends the shortest number that reads back as f, or "NaN", "Infinity" or "-Infinity" in quotes.
func AppendFloat64(dst []byte, f float64) []byte {
	return appendFloat(dst, f, 64, 1<<53)
}

// appendFloat appends a float of the given size, which holds every whole number below exactLimit.
func appendFloat(dst []byte, f float64, bitSize int, exactLimit float64) []byte {
	abs := math.Abs(f)
	switch {
	case abs < exactLimit && abs == float64(int64(abs)):
		if math.Signbit(f) {
			dst = append(dst, '-')
		}
		return AppendInt(dst, int64(abs))
	case 1e-6 <= abs && abs < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
}
