//go:build !amd64 || purego

package inflate

import "hash/adler32"

// decodeBulk leaves every symbol to the portable loop.
func decodeBulk(_ *tables, _, _ []byte, written int, position uint64) (int, uint64) {
	return written, position
}

func checksum(data []byte) uint32 { return adler32.Checksum(data) }
