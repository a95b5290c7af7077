package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/render"
)

// formatFlags say how records are shown.
type formatFlags struct {
	format choice
}

func (f *formatFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, "format", "output format", "table", "json")
}

// formatter returns the maker of each worker's Format, and adds to options what that needs.
func (f *formatFlags) formatter(*analysis.Options) (func() render.Format, error) {
	if f.format.value == "json" {
		return func() render.Format { return new(render.JSON) }, nil
	}
	style := styleOf(os.Stdout)
	return func() render.Format { return render.NewTable(style) }, nil
}

// printFlags are those of every command that prints a stream of packets.
type printFlags struct {
	selectFlags
	formatFlags
	strict bool
}

func (f *printFlags) register(cmd *cobra.Command) {
	f.selectFlags.register(cmd)
	f.formatFlags.register(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit with status 1 on any bad packet or loss")
}

// A printer prints an input's records and the closing summary.
type printer struct {
	options   analysis.Options
	newFormat func() render.Format
	strict    bool
}

// printer checks the flags, so call it before opening anything.
func (f *printFlags) printer(options analysis.Options) (*printer, error) {
	if err := f.apply(&options); err != nil {
		return nil, err
	}
	newFormat, err := f.formatter(&options)
	return &printer{options, newFormat, f.strict}, err
}

func (p *printer) print(input analysis.Input) error {
	summary, err := render.Write(os.Stdout, input, p.options, p.newFormat)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, render.Summary(summary, p.options))
	if p.strict && (summary.Errors > 0 || summary.Losses() > 0) {
		return errFindings
	}
	return nil
}
