package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
)

// inputFlags are those of a command that reads either files or an interface.
type inputFlags struct {
	decoding captureFlags
	live     interfaceFlags
}

func (f *inputFlags) register(cmd *cobra.Command) {
	f.decoding.register(cmd)
	f.live.register(cmd)
}

func (f *inputFlags) isLive() bool { return f.live.name != "" }

func (f *inputFlags) checkArgs(cmd *cobra.Command, paths []string) error {
	if f.isLive() {
		if len(paths) > 0 {
			return errors.New("give files or -i, not both")
		}
		return nil
	}
	for _, name := range [...]string{"host", "duration", "write", "promiscuous", "buffer"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a live capture, with -i", name)
		}
	}
	return needFiles(cmd, paths)
}

func (f *inputFlags) options() (analysis.Options, error) {
	f.decoding.followKeyLogs = f.isLive()
	return f.decoding.options()
}

// with opens the input, and passes it on.
func (f *inputFlags) with(ctx context.Context, paths []string, options analysis.Options, use func(analysis.Input) error) error {
	if f.isLive() {
		return f.live.withInterface(ctx, options.Ports, use)
	}
	return withFiles(paths, false, use)
}
