package proxy_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/mcdump/mcdump/protocol/client"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/proxy"
	"github.com/mcdump/mcdump/protocol/servertest"
)

func ExampleProxy() {
	server := servertest.Start(servertest.Options{Status: `{"description":"The server"}`})
	defer server.Close()
	upstream, err := client.ParseAddress(server.Addr().String())
	if err != nil {
		log.Print(err)
		return
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Print(err)
		return
	}
	defer listener.Close()

	rewrite := func(x *proxy.Passage) {
		if x.Packet.Name() == "server_info" {
			x.Fields = codec.Fields{"response": codec.Text(`{"description":"The proxy"}`)}
		}
	}
	p := &proxy.Proxy{Upstream: upstream, NewRewriter: func() proxy.Rewriter { return rewrite }}
	go p.Serve(context.Background(), listener)

	if status, err := client.Ping(context.Background(), listener.Addr().String(), client.Options{}); err == nil {
		fmt.Println(status.MOTD)
	}
	// Output: The proxy
}
