package main

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts and the docs")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcdump": main})
}

// scriptCommands holds the commands that scripts use to make their inputs. Each adds itself.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){}

// TestScripts runs the transcripts in testdata/script, where $PCAPS is the project's captures.
func TestScripts(t *testing.T) {
	pcaps, err := filepath.Abs("../../testdata/pcaps")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PCAPS", pcaps)
			return nil
		},
	})
}
