package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// softMemoryLimit is above what the limits on connections and buffers allow to be in use. Near it the
// collector works harder, where it would otherwise let the heap double.
const softMemoryLimit = 256 << 20

// tuneRuntime sets Go's runtime up for a run that may be very short.
func tuneRuntime() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		postponeFirstCollection()
	}
}

// postponeFirstCollection lets the heap reach 24 MB, not 4, before it is first collected. What a short run
// allocates is mostly layouts, which stay in use.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(600)
	// A cleanup would run only when all has been swept, which on busy cores is just before the second collection.
	runtime.SetFinalizer(new([32]byte), func(*[32]byte) { debug.SetGCPercent(usual) })
}
