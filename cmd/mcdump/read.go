package main

import "github.com/spf13/cobra"

func newReadCommand() *cobra.Command {
	var decoding captureFlags
	var printing printFlags
	cmd := &cobra.Command{
		Use:   "read FILE...",
		Short: "Decode the packets in capture files",
		Long: `Decode the packets in pcap or pcapng files (also under gzip or zstd), or in a
ReplayMod recording. Several files are one capture, and - is standard input.`,
		Example: `  mcdump read game.pcap
  mcdump read --keylog keys.log --format json game-*.pcap | jq .name
  mcdump read --player Steve --packet 'chat*' game.pcap
  ssh host tcpdump -U -w - port 25565 | mcdump read -`,
		Args: needFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			options, err := decoding.options()
			if err != nil {
				return err
			}
			printer, err := printing.printer(options)
			if err != nil {
				return err
			}
			return withFiles(paths, true, printer.print)
		},
	}
	decoding.register(cmd)
	printing.register(cmd)
	return cmd
}

func newSecretsTopic() *cobra.Command {
	return &cobra.Command{
		Use:   "secrets",
		Short: "How to decode encrypted connections",
		Long: `A server in online mode encrypts each connection with a secret that is new at
each login. A capture does not reveal it. There are four ways in:

  --keylog FILE      one "verify-token secret" line, or one bare secret, for each login.
                     The Java agent of "mcdump agent" writes it from your server or game.
  --secret HEX       one secret, as your own client or bot can print it.
  --server-key FILE  the server's RSA private key, which opens every login up to 26.3.
  mcdump proxy HOST  play through mcdump, which then needs no secret.

Each secret is tried on each connection, so there is no need to pair them.
Behind Velocity or BungeeCord, the link from the proxy to the game server is not encrypted.`,
	}
}
