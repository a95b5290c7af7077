package jsontext

import (
	"math"
	"math/bits"
	"strconv"
)

// AppendFloat32 is AppendFloat64 for a number that will be read back as a float32.
func AppendFloat32(dst []byte, f float32) []byte { return appendFloat(dst, float64(f), 32, 23) }

// AppendFloat64 appends the shortest number that reads back as f, or "NaN", "Infinity" or "-Infinity" in quotes.
func AppendFloat64(dst []byte, f float64) []byte { return appendFloat(dst, f, 64, 52) }

// appendFloat appends a float of the given size, whose mantissa has so many bits after its leading 1.
func appendFloat(dst []byte, f float64, bitSize, precision int) []byte {
	abs := math.Abs(f)
	word := math.Float64bits(abs)
	mantissa := (word&(1<<52-1) | 1<<52) >> (52 - precision)
	shift := 1023 + precision - int(word>>52)
	isWhole := shift >= 0 && abs == float64(int64(abs))
	// Below a power of two the floats lie closer together, which appendFraction does not allow for.
	if !isWhole && (shift <= 0 || abs < 1e-6 || mantissa == 1<<precision) {
		return appendUnusualFloat(dst, f, bitSize)
	}
	// The signs and last digits of coordinates are random, so nothing here branches on them.
	dst = append(dst, '-')[:len(dst)+int(math.Float64bits(f)>>63)]
	dst = AppendInt(dst, int64(abs))
	if isWhole {
		return dst
	}
	return appendFraction(dst, mantissa, uint(shift))
}

func appendUnusualFloat(dst []byte, f float64, bitSize int) []byte {
	switch abs := math.Abs(f); {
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

// mostPlaces is room for the fraction of any float from 1e-6 up.
const mostPlaces = 24

var powersOfFive = func() (powers [mostPlaces]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// appendFraction appends the point and the fewest digits after it that read back as mantissa / 2^shift.
// Coordinates and angles are small enough for exact arithmetic in 128 bits.
func appendFraction(dst []byte, mantissa uint64, shift uint) []byte {
	// With this many places, from one to ten decimals read back as the float.
	const log10Of2 = 78913 // over 2^18
	places := shift*log10Of2>>18 + 1
	fraction := mantissa & (1<<shift - 1)
	// scaled returns halves of the float's step as a count of decimals, with the bits of what remains.
	scaled := func(halves uint64) (count, rest uint64) {
		high, low := bits.Mul64(halves, powersOfFive[places])
		drop := (shift + 1 - places) & 63
		return high<<((64-drop)&63) | low>>drop, low << ((64 - drop) & 63)
	}
	below, _ := scaled(2*fraction - 1)
	highest, _ := scaled(2*fraction + 1)
	digits, rest := scaled(2 * fraction)
	_, roundsUp := bits.Sub64(1<<63, rest|digits&1, 0) // to the nearest, and a tie to the even one
	digits += roundsUp
	shorter := highest / 10 * 10
	_, isShorter := bits.Sub64(below, shorter, 0)
	digits += (shorter - digits) & -isShorter

	// The digits are written in place, since a copy of them from the stack stalls the CPU.
	dst = append(dst, '.')
	switch {
	case places > 16:
		dst = appendDigits(dst, digits/1e16, places-16)
		dst = appendDigits(dst, digits/1e8%1e8, 8)
	case places > 8:
		dst = appendDigits(dst, digits/1e8, places-8)
	}
	dst = appendDigits(dst, digits%1e8, min(places, 8))
	dst = dst[:len(dst)-int(isShorter)]
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}
