package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/analysis/explain"
	"github.com/mcdump/mcdump/internal/report"
	"github.com/mcdump/mcdump/render"
)

type explainCommand struct {
	input     inputFlags
	selection connFlags
	format    choice
	flight    flightFlags
	reports   int
}

func newExplainCommand() *cobra.Command {
	c := new(explainCommand)
	cmd := &cobra.Command{
		Use:   "explain FILE... | explain -i INTERFACE",
		Short: "Say why connections ended badly, and what is wrong with bad packets",
		Long: `Report on each connection that ended badly or held a bad packet. A report leads with
the likeliest cause, and gives who closed it and when, the disconnect message, where
each bad packet fails, and the last packets each way. With -i it reports as they happen.`,
		Example: `  mcdump explain kick.pcap
  mcdump explain --player Steve --keylog keys.log --format json kick.pcap
  sudo mcdump explain -i any --host 203.0.113.7
  sudo mcdump explain -i any --port 25565 --save incidents`,
		Args: c.input.checkArgs,
		RunE: c.run,
	}
	c.input.register(cmd)
	c.selection.register(cmd)
	c.flight.register(cmd)
	c.format.register(cmd, "format", "output format", "table", "json")
	return cmd
}

func (c *explainCommand) run(cmd *cobra.Command, paths []string) error {
	options, err := c.input.options()
	if err != nil {
		return err
	}
	c.selection.apply(&options)
	if err := c.flight.attach(&c.input); err != nil {
		return err
	}
	if c.flight.folder != nil {
		options.Analyzers = append(options.Analyzers, &c.flight.recorder)
	}
	appendReport, _ := c.writer(styleOf(os.Stdout))
	appendSaved, extension := c.writer(render.Style{})
	unrecognised := 0
	analyzer := explain.New(options.Config, func(r *explain.Report) error {
		c.reports++
		if r.Conn.ID < 0 {
			unrecognised++
		}
		_, err := os.Stdout.Write(appendReport(nil, r))
		if c.flight.folder != nil && !r.Ping { // of which scanners make enough to push out the rest
			c.flight.save(r, appendSaved(nil, r), extension)
		}
		return err
	})
	analyzer.Lag.OnlineOnly = true
	return c.input.with(cmd.Context(), paths, options, true, func(input analysis.Input) error {
		summary, err := analysis.Analyze(input, options, analyzer)
		if err == nil {
			summary.SelectedConns += unrecognised
			fmt.Fprintln(os.Stderr, report.ExplainSummary(c.reports, summary, options))
		}
		return err
	})
}

// writer returns the function that appends a report in the chosen format, and the extension for a file of that.
func (c *explainCommand) writer(
	style render.Style,
) (appendReport func([]byte, *explain.Report) []byte, extension string) {
	explainer := report.NewExplainer(style)
	if c.format.value == "json" {
		return explainer.AppendJSON, ".json"
	}
	return explainer.AppendText, ".txt"
}
