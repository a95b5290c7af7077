//go:build !purego

package inflate

import (
	"testing"

	"pgregory.net/rapid"
)

func TestWithoutAssembly(t *testing.T) {
	defer func(was bool) { useAssembly = was }(useAssembly)
	useAssembly = false
	rapid.Check(t, agreesWithLibrary)
}
