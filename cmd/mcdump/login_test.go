package main

import (
	"os"
	"runtime"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcdump/mcdump/protocol/auth/authtest"
)

func init() {
	// "authserver [STEP BODY]" points mcdump at mock services, of which one step may refuse once.
	scriptCommands["authserver"] = func(ts *testscript.TestScript, _ bool, args []string) {
		mock := authtest.NewServer()
		ts.Defer(mock.Close)
		if len(args) == 2 {
			mock.Answer(args[0], 401, args[1])
		}
		ts.Setenv(servicesVariable, mock.URL)
		ts.Setenv("CLIENT_ID", authtest.ClientID)
		ts.Setenv("TOKEN", authtest.AccessToken)
	}
	// "owneronly FILE" checks a file's mode.
	scriptCommands["owneronly"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if info, err := os.Stat(ts.MkAbs(args[0])); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			ts.Fatalf("%s: %v, %v", args[0], info, err)
		}
	}
}
