package link

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/auth"
	"github.com/mcdump/mcdump/protocol/codec"
	"github.com/mcdump/mcdump/protocol/wire"
)

const (
	// window is how many of the latest signed messages each chat message acknowledges.
	window = 20
	// maxUnreported is how many signed messages the game receives before it says so unasked.
	maxUnreported = 64
)

// A Chat makes one connection's chat packets, in any version. From 1.19.3 it keeps the record of
// messages seen that the server checks, and signs where the server enforces secure chat.
// Each table that it is given is the serverbound one of play.
type Chat struct {
	// Account, if set, signs. The login must have joined the session.
	Account *auth.Account

	playing, enforced bool
	commands          commandTree

	key     *auth.ChatKey
	session wire.UUID
	index   int32
	// latest is the last timestamp sent, since none may be earlier than the one before.
	latest int64

	// seen holds the last signatures received, oldest first, and unreported counts those new to the server.
	seen       [window][]byte
	unreported int
}

// Signs reports whether a chat session has begun.
func (c *Chat) Signs() bool { return c.key != nil }

// SawSigned reports whether the server expects acknowledgements.
func (c *Chat) SawSigned() bool { return c.seen[window-1] != nil }

func hasSessions(table *codec.Table) bool { return table.ByName("chat_session_update") != nil }

// Hear takes each clientbound packet of play, and returns what to send the server in answer.
func (c *Chat) Hear(ctx context.Context, table *codec.Table, decoder *protocol.Decoder, p *protocol.Packet) ([]Message, error) {
	name := p.Name()
	if name != "login" && name != "server_data" && name != "declare_commands" && name != "player_chat" || !hasSessions(table) {
		return nil, nil
	}
	decoder.Decode(p)
	switch name {
	case "declare_commands":
		c.commands = readCommands(p.Fields)
		return nil, nil
	case "player_chat":
		return c.see(p.Fields.Field("signature").Bytes()), nil
	case "login": // a network sends another for each of its servers, and each starts afresh
		*c = Chat{Account: c.Account, playing: true, enforced: c.enforced, commands: c.commands, latest: c.latest}
	}
	if c.enforced = c.enforced || p.Fields.Field("enforcesSecureChat").Bool(); !c.enforced || !c.playing || c.Account == nil || c.Signs() {
		return nil, nil
	}
	return c.begin(ctx)
}

func (c *Chat) see(signature []byte) []Message {
	if len(signature) == 0 || bytes.Equal(signature, c.seen[window-1]) {
		return nil
	}
	copy(c.seen[:], c.seen[1:])
	c.seen[window-1] = bytes.Clone(signature)
	if c.unreported++; c.unreported <= maxUnreported {
		return nil
	}
	return []Message{{"message_acknowledgement", codec.Fields{"count": c.report()}}}
}

func (c *Chat) report() codec.Integer {
	count := c.unreported
	c.unreported = 0
	return codec.Integer(count)
}

func (c *Chat) begin(ctx context.Context) ([]Message, error) {
	key, err := c.Account.ChatKey(ctx)
	if err != nil {
		return nil, fmt.Errorf("chat cannot be signed: %w", err)
	}
	c.key, c.index = key, 0
	rand.Read(c.session[:])
	c.session[6], c.session[8] = c.session[6]&0x0f|0x40, c.session[8]&0x3f|0x80
	return []Message{{"chat_session_update", codec.Fields{
		"sessionUUID": codec.Text(c.session.String()), "expireTime": codec.Integer(key.Expires.UnixMilli()),
		"publicKey": codec.Blob(key.Public), "signature": codec.Blob(key.Signature),
	}}}, nil
}

// Line returns what a player typed, if a serverbound packet is one that carries it from 1.19 on.
func Line(m Message) (text string, isCommand, ok bool) {
	switch m.Name {
	case "chat_message":
		message, ok := m.Fields["message"].(codec.Text)
		return string(message), false, ok
	case "chat_command", "chat_command_signed":
		command, ok := m.Fields["command"].(codec.Text)
		return string(command), true, ok
	}
	return "", false, false
}

// Say returns the packets that send a message, or a command without its slash.
func (c *Chat) Say(ctx context.Context, table *codec.Table, text string, isCommand bool) (out []Message, err error) {
	if table.ByName("chat_message") == nil {
		if isCommand {
			text = "/" + text
		}
		return []Message{{"chat", codec.Fields{"message": codec.Text(text)}}}, nil
	}
	if c.Signs() && time.Until(c.key.Expires) < time.Hour {
		if out, err = c.begin(ctx); err != nil {
			return nil, err
		}
	}
	name, argument, signed := "chat_message", "", text
	if isCommand {
		name = "chat_command"
		if argument, signed = c.commands.message(text); table.ByName("chat_command_signed") != nil {
			if argument == "" {
				return append(out, Message{name, codec.Fields{"command": codec.Text(text)}}), nil
			}
			name = "chat_command_signed"
		}
	}
	var random [8]byte
	rand.Read(random[:])
	salt, _ := wire.Fixed[int64](random[:])
	c.latest = max(c.latest, time.Now().UnixMilli())
	var signature codec.Data
	if c.Signs() && (!isCommand || argument != "") {
		if signature, err = c.sign(signed, salt); err != nil {
			return nil, err
		}
	} else if !hasSessions(table) {
		signature, salt = codec.Blob{}, 0
	}
	arguments := codec.Items{}
	if argument != "" && c.Signs() {
		arguments = codec.Items{codec.Fields{"argumentName": codec.Text(argument), "signature": signature}}
	}
	count := c.report()
	acknowledged, checksum := c.acknowledge()
	return append(out, Fit(table, name, codec.Fields{
		"message": codec.Text(text), "command": codec.Text(text), "timestamp": codec.Integer(c.latest), "salt": codec.Integer(salt),
		"signature": signature, "argumentSignatures": arguments,
		"offset": count, "messageCount": count, "acknowledged": acknowledged, "checksum": checksum,
		"signedPreview": codec.Flag(false), "previousMessages": codec.Items{},
	})), nil
}

// acknowledge returns a bit for each message in the window, and the low byte of Java's hash of their signatures.
func (c *Chat) acknowledge() (codec.Blob, codec.Integer) {
	bits, checksum := make(codec.Blob, (window+7)/8), byte(1)
	for i, signature := range c.seen {
		if signature == nil {
			continue
		}
		hash := byte(1)
		for _, b := range signature {
			hash = 31*hash + b
		}
		bits[i/8] |= 1 << (i % 8)
		checksum = 31*checksum + hash
	}
	return bits, codec.Integer(max(checksum, 1)) // 0 would mean that there is none
}

func (c *Chat) sign(text string, salt int64) (codec.Blob, error) {
	const format = int32(1)
	data := wire.AppendUUID(wire.AppendUUID(wire.AppendFixed(nil, format), c.Account.Profile().ID), c.session)
	data = wire.AppendFixed(wire.AppendFixed(wire.AppendFixed(data, c.index), salt), c.latest/1000)
	data = append(wire.AppendFixed(data, int32(len(text))), text...)
	seen := c.seen[:]
	for len(seen) > 0 && seen[0] == nil {
		seen = seen[1:]
	}
	c.index++
	return c.key.Sign(append(wire.AppendFixed(data, int32(len(seen))), bytes.Join(seen, nil)...))
}
