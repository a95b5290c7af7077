package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/report"
	"github.com/mcdump/mcdump/protocol/finding"
	"github.com/mcdump/mcdump/render"
)

// formatFlags say how records are shown.
type formatFlags struct {
	format, nbt       choice
	columns           []string
	tree, hex, expand bool
	// badColumn reports the first value that could not be computed.
	badColumn firstFailure
}

func (f *formatFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, "format", "output format", "table", "json", "csv")
	f.nbt.register(cmd, "nbt", "how to write NBT; snbt keeps the type of each tag", "json", "snbt")
	flags := cmd.Flags()
	flags.BoolVarP(&f.tree, "verbose", "V", false, "show each packet as a tree, with types")
	flags.BoolVarP(&f.hex, "hex", "x", false, "show each packet in hex, with every byte labelled")
	flags.BoolVar(&f.expand, "expand", false, "add names, chat as text and chunk sections to JSON")
	flags.StringArrayVarP(&f.columns, "field", "e", nil,
		"show this `PATH` or expression as a column, such as fields.x (repeatable)")
}

// formatter returns the maker of each worker's Format, and adds to options what that needs.
func (f *formatFlags) formatter(options *analysis.Options) (func() render.Format, error) {
	style, format := styleOf(os.Stdout), f.format.value
	style.SNBT = f.nbt.value == "snbt"
	inside := f.tree || f.hex
	options.Names = options.Names || format == "table" && len(f.columns) == 0 || f.expand
	switch {
	case inside && (format != "table" || len(f.columns) > 0):
		return nil, errors.New("-V and -x are formats of their own, so leave out -e and --format")
	case f.expand && (format == "csv" || len(f.columns) > 0):
		return nil, errors.New("--expand adds keys to --format json; for a column, name the key, as in -e fields.typeName")
	case f.hex:
		options.Wordy = true
		return func() render.Format { return render.NewHex(style) }, nil
	case f.tree:
		return func() render.Format { return render.NewTree(style) }, nil
	case format == "json" && len(f.columns) > 0:
		return nil, errors.New("-e picks columns for the table or for --format csv; JSON always has every field")
	case format == "json":
		return func() render.Format { return render.NewJSON(style, f.expand) }, nil
	case format == "csv" || len(f.columns) > 0:
		return f.columnFormatter(options, style)
	}
	return func() render.Format { return render.NewTable(style) }, nil
}

func (f *formatFlags) columnFormatter(options *analysis.Options, style render.Style) (func() render.Format, error) {
	columns, err := render.ParseColumns(f.columns, options.Catalog.Layouts)
	if err != nil {
		return nil, err
	}
	options.Names = options.Names || columns.NeedsNames()
	columns.SNBT = style.SNBT
	columns.OnFailure = f.badColumn.warner("such cells are left empty")
	if f.format.value == "csv" {
		return func() render.Format { return columns.NewCSV(os.Stderr) }, nil
	}
	return func() render.Format { return columns.NewTable(style) }, nil
}

// printFlags are those of every command that prints a stream of packets.
type printFlags struct {
	selectFlags
	formatFlags
	strict bool
}

func (f *printFlags) register(cmd *cobra.Command) {
	f.selectFlags.register(cmd)
	f.registerOutput(cmd)
}

func (f *printFlags) registerOutput(cmd *cobra.Command) {
	f.formatFlags.register(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit with status 1 on any bad packet or loss")
}

// A printer prints an input's records and the closing summary.
type printer struct {
	options   analysis.Options
	newFormat func() render.Format
	flags     *printFlags
	// whenEmpty, if set, replaces the summary of a run without connections, which speaks of a capture.
	whenEmpty string
}

// printer checks the flags, so call it before opening anything.
func (f *printFlags) printer(options analysis.Options) (*printer, error) {
	if err := f.apply(&options); err != nil {
		return nil, err
	}
	options.Verify = f.strict
	newFormat, err := f.formatter(&options)
	return &printer{options: options, newFormat: newFormat, flags: f}, err
}

func (p *printer) print(input analysis.Input) error {
	summary, err := render.Write(os.Stdout, input, p.options, p.newFormat)
	if err != nil {
		return err
	}
	if summary.Packets == 0 && p.flags.format.value == "csv" {
		fmt.Print(string(p.newFormat().Header(nil))) // so that it still loads as a table
	}
	closing := report.Summary(summary, p.options)
	if summary.Conns == 0 && p.whenEmpty != "" {
		closing = p.whenEmpty
	}
	fmt.Fprintln(os.Stderr, closing)
	if err := p.flags.check(summary); err != nil {
		return err
	}
	if p.flags.strict && failsStrict(summary) {
		return errFindings
	}
	return nil
}

// failsStrict reports whether a run lost anything, or met a bad packet.
func failsStrict(summary analysis.Summary) bool {
	for kind := range summary.Findings {
		if kind.Info().Severity >= finding.Loss {
			return true
		}
	}
	return false
}
