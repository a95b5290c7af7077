// Package startup readies the process for a short run. Importing it is all that is needed.
//
// It is a package of its own so that it is initialised before the large libraries, whose setting up then hides the
// indexing of the layouts.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/mcdump/mcdump/protocol/layout"
)

// softMemoryLimit is above what the limits on connections and buffers allow to be in use. Near it the
// collector works harder, where it would otherwise let the heap double.
const softMemoryLimit = 256 << 20

func init() {
	// These stop all goroutines, so they come first.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		postponeFirstCollection()
	}
	go layout.Builtin()
	growStack(false)
}

// postponeFirstCollection lets the heap reach 24 MB, not 4, before it is first collected. What a short run
// allocates is mostly layouts, which stay in use.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(600)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// growStack has a large frame, which it never touches. A stack that grows later, when it is deep, is copied
// several times, and that pages in the tables of every function on it.
//
//go:noinline
func growStack(never bool) {
	if never {
		var frame [40 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
