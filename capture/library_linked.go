//go:build !windows && ((darwin && cgo) || libpcap)

package capture

// loadLibrary has nothing to do where libpcap is linked in.
func loadLibrary() error { return nil }
