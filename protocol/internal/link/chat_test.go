package link

import (
	"testing"

	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/layout"
)

func TestSignedArgument(t *testing.T) {
	literal := func(name string, redirect int, children ...int) commandNode {
		return commandNode{name: name, redirect: redirect, children: children}
	}
	tree := commandTree{nodes: []commandNode{
		literal("", -1, 1, 4, 5, 6, 99), literal("msg", -1, 2),
		{name: "targets", parser: "minecraft:entity", redirect: -1, children: []int{3}},
		{name: "message", parser: "minecraft:message", redirect: -1},
		literal("tell", 1), literal("say", -1, 3), literal("run", 0),
	}}
	for command, want := range map[string]string{
		"say hello there":                 "hello there",
		"msg Bob it's me":                 "it's me",
		`tell @a[name="a ] b", x=1] psst`: "psst",
		"msg Bob":                         "",
		"run say hello":                   "",
		"home bed":                        "",
	} {
		if name, text := tree.message(command); text != want || (name == "message") != (want != "") {
			t.Errorf("%s: got %q in %q, want %q", command, text, name, want)
		}
	}
}

func TestAcknowledgements(t *testing.T) {
	layouts := layout.Builtin()
	table := codec.NewCatalog(layouts).Table(layouts.Version(770), layout.Play, layout.Serverbound)
	var chat Chat
	for _, signature := range [][]byte{{1}, nil, {2, 0xff}, {2, 0xff}} {
		chat.see(signature)
	}
	said, err := chat.Say(t.Context(), table, "hi", false)
	if err != nil {
		t.Fatal(err)
	}
	// Java hashes the two signatures to 32 and 1022, and those to 2975.
	fields := said[0].Fields
	if fields["offset"] != codec.Integer(2) || string(fields["acknowledged"].(codec.Blob)) != "\x00\x00\x0c" || fields["checksum"] != codec.Integer(2975%256) {
		t.Errorf("got %v", fields)
	}
	for i := range 64 {
		if unasked := chat.see([]byte{byte(i)}); unasked != nil {
			t.Fatalf("an acknowledgement after %d messages", i+1)
		}
	}
	if unasked := chat.see([]byte{64}); len(unasked) != 1 || unasked[0].Fields["count"] != codec.Integer(65) {
		t.Errorf("after 65 messages: %v", unasked)
	}
}
