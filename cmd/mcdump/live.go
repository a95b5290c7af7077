package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/capture"
)

func newLiveCommand() *cobra.Command {
	input := inputFlags{alwaysLive: true}
	var printing printFlags
	var list bool
	cmd := &cobra.Command{
		Use:   "live",
		Short: "Decode the packets on a network interface as they pass",
		Long: `Decode the packets on a network interface as they pass, until Ctrl-C. Players who
are already connected are picked up, and a key log is followed as it grows.
Without -i, it takes the first interface that -D lists.`,
		Example: `  mcdump live -D
  sudo mcdump live -i any --port 25565
  sudo mcdump live -i eth0 --host 203.0.113.7 --duration 5m -w player.pcapng
  sudo mcdump live -i any --port 25565 -w game.pcapng -C 100 -W 20 >/dev/null
  sudo mcdump live -i lo --keylog keys.log --format json | jq .name`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected %q: name an interface with -i, and narrow the capture with --port and --host",
					args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if list {
				return listInterfaces()
			}
			options, err := input.options()
			if err != nil {
				return err
			}
			printer, err := printing.printer(options)
			if err != nil {
				return err
			}
			return input.with(cmd.Context(), nil, options, true, printer.print)
		},
	}
	input.register(cmd)
	printing.register(cmd)
	cmd.Flags().BoolVarP(&list, "list-interfaces", "D", false, "list the interfaces and their addresses")
	return cmd
}

func listInterfaces() error {
	interfaces, err := capture.Interfaces()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, listed := range interfaces {
		var details []string
		for _, address := range listed.Addresses {
			details = append(details, address.String())
		}
		if listed.Description != "" {
			details = append(details, "("+listed.Description+")")
		}
		if !listed.Up {
			details = append(details, "(down)")
		}
		fmt.Fprintf(table, "%d\t%s\t%s\n", i+1, listed.Name, strings.Join(details, " "))
	}
	return table.Flush()
}
