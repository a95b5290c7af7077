package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/chat"
	"github.com/mcdump/mcdump/protocol/client"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/servertest"
)

// startServer stands in for a real server: it greets each player, and repeats what they say.
func startServer() (address string) {
	return servertest.Start(servertest.Options{
		Status:    `{"version":{"name":"1.21.4","protocol":769},"players":{"online":3,"max":20},"description":"§aWelcome"}`,
		Threshold: 256, Encrypt: true,
		Play: func(c *servertest.Conn) {
			c.Send("system_chat", codec.Fields{"content": codec.Text("Hello, " + c.Player), "isActionBar": codec.Flag(false)})
			c.Expect("arm_animation")
			c.Send("kick_disconnect", codec.Fields{"reason": codec.Text("You said " + c.Expect("chat_message").Field("message").Text())})
		},
	}).Addr().String()
}

func ExamplePing() {
	status, err := client.Ping(context.Background(), startServer(), client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.Version, *status.Online, status.MOTD)
	// Output: 1.21.4 3 Welcome
}

func ExampleDial() {
	ctx := context.Background()
	conn, err := client.Dial(ctx, startServer(), client.Options{Username: "Alice"})
	if err != nil {
		log.Fatal(err)
	}
	err = conn.Handle("system_chat", func(p *protocol.Packet) error {
		fmt.Println(chat.ValueText(p.Fields.Field("content")))
		if err := conn.Send("arm_animation", codec.Fields{"hand": codec.Integer(0)}); err != nil {
			return err
		}
		return conn.Chat(ctx, "hi")
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conn.Run(ctx))
	// Output:
	// Hello, Alice
	// the server ended the connection: "You said hi"
}
