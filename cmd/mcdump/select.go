package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
)

// connFlags select connections.
type connFlags struct {
	conns   []int
	players []string
}

func (f *connFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntSliceVar(&f.conns, "conn", nil, "only the connection with this `NUMBER` (repeatable)")
	flags.Lookup("conn").DefValue = ""
	flags.StringSliceVar(&f.players, "player", nil, "only the connections that log in with this `NAME` (repeatable)")
}

func (f *connFlags) apply(options *analysis.Options) {
	options.Conns, options.Players = f.conns, f.players
}

// selectFlags select packets.
type selectFlags struct {
	connFlags
	count int64
}

func (f *selectFlags) register(cmd *cobra.Command) {
	f.connFlags.register(cmd)
	cmd.Flags().Int64VarP(&f.count, "count", "c", 0, "stop after `N` packets")
}

// apply adds the selection to options, which must have their Catalog.
func (f *selectFlags) apply(options *analysis.Options) error {
	f.connFlags.apply(options)
	if options.Limit = f.count; f.count < 0 {
		return errors.New("--count cannot be negative")
	}
	return nil
}
