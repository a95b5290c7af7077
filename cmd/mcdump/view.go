package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/render/view"
)

func init() { commands = append(commands, newViewCommand) }

type viewCommand struct {
	decoding  captureFlags
	selection selectFlags
	source    interfaceFlags
}

func newViewCommand() *cobra.Command {
	var c viewCommand
	cmd := &cobra.Command{
		Use:   "view FILE...",
		Short: "Browse a capture in the terminal",
		Long: `Browse capture files, or an interface's traffic, in three panes: the packets, the
selected packet's tree, and its bytes. Press ? for the keys, and q to quit.`,
		Example: `  mcdump view game.pcap
  mcdump view --keylog keys.txt -Y 'player == "Steve"' game.pcap
  sudo mcdump view -i eth0 --port 25565`,
		RunE: c.run,
	}
	c.decoding.register(cmd)
	c.selection.register(cmd)
	c.source.register(cmd)
	return cmd
}

func (c *viewCommand) run(cmd *cobra.Command, paths []string) (err error) {
	// The filter is the viewer's, so that it can be changed. The other flags limit what is loaded.
	viewer := view.Viewer{Filter: c.selection.selection.Where, Live: c.source.name != ""}
	c.selection.selection.Where, c.decoding.followKeyLogs = "", viewer.Live
	if viewer.Live == (len(paths) > 0) {
		return fmt.Errorf("name either capture files or, with -i, an interface; see `%s --help`", cmd.CommandPath())
	}
	for _, name := range [...]string{"host", "duration", "write", "promiscuous", "buffer"} {
		if !viewer.Live && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for capturing with -i, not for files", name)
		}
	}
	if viewer.Options, err = c.decoding.options(); err != nil {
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
	show := func(input analysis.Input) error { return viewer.Run(ctx, input) }
	if viewer.Live {
		return c.source.withInterface(ctx, viewer.Options.Ports, show)
	}
	return withFiles(paths, true, show)
}
