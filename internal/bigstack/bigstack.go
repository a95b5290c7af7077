// Package bigstack grows the main goroutine's stack once, while it is shallow. Importing it is all that is needed.
//
// A stack that grows when it is deep is copied several times, and that pages in the tables of every function on it.
// The package imports only the runtime, so that it is initialised before the libraries.
package bigstack

import "runtime"

func init() { grow(false) }

// grow has a large frame, which it never touches.
//
//go:noinline
func grow(never bool) {
	if never {
		var frame [40 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
