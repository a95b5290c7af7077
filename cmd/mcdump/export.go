package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/internal/export"
	"github.com/mcdump/mcdump/internal/report"
	"github.com/mcdump/mcdump/internal/safefile"
)

type exportFlags struct {
	captureFlags
	selection   connFlags
	output      string
	keepPrivate bool
}

func newExportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export FILE... -w OUT.pcapng",
		Short: "Write a decrypted capture without names, addresses or chat",
		Long: `Write the Minecraft connections of a capture or a recording as a new capture that
needs no secret to read, and that is fit to attach to a bug report.

Names, UUIDs, addresses and hosts get consistent stand-ins. Chat, commands and
other free text are masked. Keys, cookies, and bytes that cannot be inspected are
set to zero. Other traffic is dropped. Coordinates and the world are kept.

A name that ends in .mcpr gets a ReplayMod recording of one connection.`,
		Example: `  mcdump export --keylog keys.log --player Steve game.pcap -w report.pcapng
  mcdump export --keep-private --keylog keys.log game.pcap -w decrypted.pcapng
  mcdump export --keep-private --player Steve game.pcap -w game.mcpr`,
		Args: needFiles,
		RunE: func(_ *cobra.Command, paths []string) error { return f.run(paths) },
	}
	f.register(cmd)
	f.selection.register(cmd)
	cmd.Flags().StringVarP(&f.output, "write", "w", "", "write to `FILE`: pcapng, an .mcpr, or - for standard output")
	cmd.Flags().BoolVar(&f.keepPrivate, "keep-private", false, "only decrypt and select; replace nothing")
	return cmd
}

func (f *exportFlags) run(paths []string) error {
	if err := f.checkOutput(paths); err != nil {
		return err
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	f.selection.apply(&options)
	if f.keepPrivate {
		return f.write(paths, options, nil)
	}
	return withRereadable(paths, func(paths []string) error {
		var private *export.Private
		err := withFiles(paths, false, func(input analysis.Input) (err error) {
			private, err = export.Learn(input, options)
			return err
		})
		if err != nil {
			return err
		}
		return f.write(paths, options, private)
	})
}

func (f *exportFlags) write(paths []string, options analysis.Options, private *export.Private) error {
	format := export.Capture
	if isRecordingPath(f.output) {
		format = export.Recording
	}
	var written *export.Report
	err := withFiles(paths, false, func(input analysis.Input) error {
		return writeOutput(f.output, safefile.Private, func(out io.Writer) (err error) {
			written, err = export.Write(out, format, input, options, private)
			if err == nil && written.Conns == 0 {
				return errors.New("nothing to export: " + report.Summary(written.Summary, options))
			}
			return err
		})
	})
	if _, ok := errors.AsType[*export.SeveralError](err); ok {
		return fmt.Errorf("%w; choose one with --conn or --player", err)
	}
	if err == nil {
		fmt.Fprint(os.Stderr, written)
	}
	return err
}

// checkOutput refuses to write to a terminal, or over any file that the command reads.
func (f *exportFlags) checkOutput(paths []string) error {
	switch {
	case f.output == "":
		return errors.New("name the file to write with -w OUT.pcapng")
	case strings.EqualFold(filepath.Ext(f.output), ".tmcpr"):
		return errors.New("a recording is written whole, as .mcpr; any other name gets pcapng")
	case f.output == "-" && isTerminal(os.Stdout):
		return errors.New("a capture cannot be written to a terminal; name a file with -w")
	}
	return refuseOverwrite(f.output, append(f.files(), paths...))
}
