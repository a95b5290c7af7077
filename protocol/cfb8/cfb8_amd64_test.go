//go:build !purego

package cfb8

import (
	"testing"

	"pgregory.net/rapid"
)

func TestWithoutVAES(t *testing.T) {
	defer func(detect func() bool) { hasVAES = detect }(hasVAES)
	hasVAES = func() bool { return false }
	rapid.Check(t, matchesPortable)
}
