package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/protocol/layout"
	"github.com/mcdump/mcdump/render"
)

func init() { commands = append(commands, newVersionsCommand) }

func newVersionsCommand() *cobra.Command {
	var files []string
	var format choice
	cmd := &cobra.Command{
		Use:   "versions",
		Short: "List the protocol numbers and releases that have layouts",
		Example: `  mcdump versions
  mcdump versions --format json | jq 'select(.protocol == 763).releases'`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			layouts, err := layout.Load(files...)
			if err != nil {
				return err
			}
			if format.value == "json" {
				return render.VersionsJSON(os.Stdout, layouts.Versions())
			}
			return render.Versions(os.Stdout, layouts.Versions())
		},
	}
	registerLayouts(cmd, &files)
	format.register(cmd, "format", "what to print", "table", "json")
	return cmd
}
