package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	// A command is a line that begins with "$ ", with any lines that a backslash joins to it.
	commandLine = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	otherTools  = regexp.MustCompile(`\b(jq|duckdb)\b`)
)

// TestDocs runs each command in the docs' console blocks, and compares what it prints with the lines
// after it, where "..." stands for any lines. A "cat" of a file that is not there makes the file.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	root, _ := filepath.Abs("../..")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			for _, name := range []string{"testdata", "docs", "protocol", "LICENSE"} {
				if err := os.Symlink(filepath.Join(root, name), filepath.Join(dir, name)); err != nil {
					t.Skip(err)
				}
			}
			fresh := consoleBlock.ReplaceAllStringFunc(string(text), func(block string) string { return runBlock(t, dir, block) })
			if *update && fresh != string(text) {
				if err := os.WriteFile(page, []byte(fresh), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// runBlock returns the block with what its commands print now.
func runBlock(t *testing.T, dir, block string) string {
	commands := commandLine.FindAllStringSubmatch(block, -1)
	outputs := commandLine.Split(strings.TrimSuffix(block, "```"), -1)
	fresh := outputs[0]
	for i, command := range commands {
		fresh += command[0] + runExample(t, dir, command[1], outputs[i+1])
	}
	return fresh + "```"
}

func runExample(t *testing.T, dir, command, shown string) string {
	for _, tool := range otherTools.FindAllString(command, -1) {
		if _, err := exec.LookPath(tool); err != nil {
			t.Logf("not run, for want of %s: %s", tool, command)
			return shown
		}
	}
	if name, ok := strings.CutPrefix(command, "cat "); ok {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(shown), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	// In a pipeline, the summary on standard error would race with the last command's output.
	shell := exec.Command("sh", "-c", strings.Replace(command, "go run ./cmd/mcdump", "mcdump", 1))
	shell.Dir = dir
	run := shell.CombinedOutput
	if strings.Contains(command, " | ") {
		run = shell.Output
	}
	output, _ := run() // a failure shows in the output
	pattern := strings.ReplaceAll("\n"+regexp.QuoteMeta(shown), "\n\\.\\.\\.\n", "\n(?:.*\n)*")
	if regexp.MustCompile(`\A` + pattern[1:] + `\z`).Match(output) {
		return shown
	}
	if !*update || strings.Contains("\n"+shown, "\n...\n") {
		t.Errorf("$ %s\nprints:\n%.4000s\nbut the page shows:\n%s", command, output, shown)
		return shown
	}
	return string(output)
}
