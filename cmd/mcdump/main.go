// Mcdump decodes the Minecraft Java Edition protocol from captures and live traffic.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/mcdump/mcdump/internal/bigstack"
)

// The exit statuses other than success.
const (
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command that has printed its findings.
var errFindings = errors.New("findings")

func main() {
	tuneRuntime()
	// A closed pipe then shows as an error, so that files are closed whole on the way out.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run())
}

func run() int {
	switch err := newRootCommand(os.Args[1:]).Execute(); {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintln(os.Stderr, "mcdump:", err)
		return exitFailure
	}
}

func newRootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "mcdump",
		Short: "Decode the Minecraft Java Edition protocol",
		Long: `mcdump decodes the Minecraft Java Edition protocol from captures and live traffic.

Exit status: 0 when the input was read, 1 for findings (check, compare, diff,
--strict, a kick in replay), 2 for wrong usage or input that cannot be read.`,
		Example: `  sudo tcpdump -i any -w game.pcap port 25565
  mcdump read game.pcap`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	if named := commandNamed(args); named != nil {
		root.AddCommand(named.build())
		root.CompletionOptions.DisableDefaultCmd = true
	} else {
		root.Version = describeVersion()
		addAllCommands(root)
	}
	root.SetArgs(args)
	return root
}
