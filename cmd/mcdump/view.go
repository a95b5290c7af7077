package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/view"
)

type viewCommand struct {
	input     inputFlags
	selection selectFlags
}

func newViewCommand() *cobra.Command {
	var c viewCommand
	cmd := &cobra.Command{
		Use:   "view FILE... | view -i INTERFACE",
		Short: "Browse a capture in the terminal",
		Long: `Browse capture files, or an interface's traffic, in three panes: the packets, the
selected packet's tree, and its bytes. Press ? for the keys, and q to quit.`,
		Example: `  mcdump view game.pcap
  mcdump view --keylog keys.log -Y 'player == "Steve"' game.pcap
  sudo mcdump view -i eth0 --port 25565`,
		Args: c.input.checkArgs,
		RunE: c.run,
	}
	c.input.register(cmd)
	c.selection.register(cmd)
	return cmd
}

func (c *viewCommand) run(cmd *cobra.Command, paths []string) (err error) {
	// The filter is the viewer's, so that it can be changed. The other flags limit what is loaded.
	viewer := view.Viewer{Filter: c.selection.selection.Where, Live: c.input.isLive()}
	c.selection.selection.Where = ""
	viewer.Options, err = c.input.options()
	if err != nil {
		return err
	}
	if err := errors.Join(c.selection.apply(&viewer.Options), viewer.Check()); err != nil {
		return err
	}
	if !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return errors.New("view needs a terminal; use `mcdump read` (or `mcdump live`) to print packets")
	}
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	return c.input.with(ctx, paths, viewer.Options, true, func(input analysis.Input) error {
		return viewer.Run(ctx, input)
	})
}
