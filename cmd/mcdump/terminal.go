package main

import (
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/mcdump/mcdump/analysis"
	"github.com/mcdump/mcdump/render"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func styleOf(file *os.File) render.Style {
	if !isTerminal(file) {
		return render.Style{}
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0, for no limit, where it is unknown
	return render.Style{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// withFiles opens the files that a command names, and passes them on as one input.
// streaming says that the command prints while it reads, which a progress bar must not disturb.
func withFiles(paths []string, streaming bool, use func(analysis.Input) error) error {
	if slices.Contains(paths, "-") && !isTerminal(os.Stdin) {
		outliveInterrupt()
	}
	files, err := analysis.Open(paths...)
	if err != nil {
		return err
	}
	defer files.Close()
	if _, total := files.Progress(); total == 0 || !isTerminal(os.Stderr) || streaming && isTerminal(os.Stdout) {
		return use(files.Input)
	}
	return use(func(q *analysis.Sequencer) error {
		defer showProgress(files)()
		return files.Input(q)
	})
}

// outliveInterrupt gives the end of a pipe time to arrive. Ctrl-C stops the tcpdump before it too,
// and what was held back can then be printed.
func outliveInterrupt() {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		signal.Stop(interrupts)
		time.Sleep(time.Second)
		os.Exit(130)
	}()
}

// showProgress draws a bar once the run has proved long, until stop is called.
func showProgress(files *analysis.Files) (stop func()) {
	quit, gone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		var bar *progressbar.ProgressBar
		// A bar that cannot be drawn is no reason to stop reading, so its errors are dropped.
		for wait := 500 * time.Millisecond; ; wait = 100 * time.Millisecond {
			select {
			case <-quit:
				if bar != nil {
					_ = bar.Clear()
				}
				return
			case <-time.After(wait):
			}
			done, total := files.Progress()
			if bar == nil {
				bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowBytes(true),
					progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish())
			}
			_ = bar.Set64(done)
		}
	}()
	return func() {
		close(quit)
		<-gone
	}
}
