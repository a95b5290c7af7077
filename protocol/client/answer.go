package client

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/chat"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/internal/link"
	"github.com/mcdump/mcdump/protocol/layout"
)

// answer does what a server expects of any client.
func (c *Conn) answer(ctx context.Context, p *protocol.Packet) error {
	if p.Role() == layout.Disconnect {
		return &Kick{chat.ValueText(p.Fields.Field("reason"))}
	}
	if p.Err != nil && p.Err.Kind != codec.ExtraBytes && protocol.Steers(p.Role()) {
		return fmt.Errorf("the server's %s cannot be read: %w", p.Name(), p.Err)
	}
	err := c.send(func(table *codec.Table) ([]link.Message, error) {
		switch {
		case p.Role() == layout.EncryptionRequest:
			return nil, c.encrypt(ctx, p, table)
		case p.Role() == layout.Enter || p.Role() == layout.EnterBoth:
			return c.enter(p), nil
		case p.Table.State == layout.Play && p.Name() != "ping" && p.Role() != layout.KeepAlive && p.Name() != "cookie_request":
			return c.chat.Hear(ctx, table, c.party.Decoder(layout.Clientbound), p)
		}
		return c.reply(p, table)
	})
	// A server that has closed may have said why, which reading on will show.
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "write" {
		return nil
	}
	return err
}

func (c *Conn) encrypt(ctx context.Context, request *protocol.Packet, table *codec.Table) error {
	e, err := link.Encrypt(ctx, request, table, c.options.Account, c.options.KeyLog)
	if err == nil {
		err = c.queue(e.Response)
	}
	if err != nil {
		return err
	}
	c.unproven, c.chat.Account = e.Unproven, c.options.Account
	c.reader.UseKey(e.Key)
	c.writer.UseKey(e.Key)
	return c.writer.Flush()
}

// enter acknowledges a change of state.
func (c *Conn) enter(p *protocol.Packet) []link.Message {
	c.playing = p.Def.Next == layout.Play
	switch p.Table.State {
	case layout.Configuration:
		return one("finish_configuration", codec.Fields{})
	case layout.Play:
		return one("configuration_acknowledged", codec.Fields{})
	}
	c.unproven, c.profile.Name = false, p.Fields.Field("username").Text()
	_ = c.profile.ID.UnmarshalText([]byte(p.Fields.Field("uuid").Text())) // 1.7.2 may send none, and ours then stands
	if c.playing {
		return nil
	}
	// Some servers wait for the settings before they finish the configuration.
	settings := link.Fit(c.options.Catalog.Table(c.Version(), layout.Configuration, layout.Serverbound), "settings", codec.Fields{
		"locale": codec.Text("en_us"), "viewDistance": codec.Integer(8), "chatFlags": codec.Integer(0), "chatColors": codec.Flag(true),
		"skinParts": codec.Integer(0x7f), "mainHand": codec.Integer(1), "enableTextFiltering": codec.Flag(false),
		"enableServerListing": codec.Flag(false), "particleStatus": codec.Integer(0),
	})
	return append(one("login_acknowledged", codec.Fields{}), settings)
}

// reply answers a question, with the least that lets the connection go on.
func (c *Conn) reply(p *protocol.Packet, table *codec.Table) ([]link.Message, error) {
	field := func(name string) codec.Data {
		c.party.Decoder(layout.Clientbound).Decode(p)
		return p.Fields.Field(name).Copy()
	}
	const declined = codec.Integer(1)
	switch name := p.Name(); {
	case p.Role() == layout.KeepAlive:
		return one(name, codec.Fields{"keepAliveId": field("keepAliveId")}), nil
	case name == "ping":
		return one("pong", codec.Fields{"id": field("id")}), nil
	case c.handlers[p.Def] != nil:
	case p.Role() == layout.LoginQuery:
		return one("login_plugin_response", codec.Fields{"messageId": field("messageId")}), nil
	case name == "cookie_request":
		return one("cookie_response", codec.Fields{"key": field("cookie")}), nil
	case name == "select_known_packs":
		return one(name, codec.Fields{"packs": codec.Items{}}), nil
	case name == "add_resource_pack" || name == "resource_pack_send":
		return []link.Message{link.Fit(table, "resource_pack_receive", codec.Fields{"uuid": field("uuid"), "result": declined})}, nil
	case name == "code_of_conduct":
		return nil, errors.New("the server has a code of conduct; to agree to it, handle code_of_conduct and send accept_code_of_conduct")
	}
	return nil, nil
}

func one(name string, fields codec.Fields) []link.Message {
	return []link.Message{{Name: name, Fields: fields}}
}
