package main

import "github.com/spf13/cobra"

// A subcommand has its name beside its constructor, so that a run builds only the one that it needs.
type subcommand struct {
	name  string
	build func() *cobra.Command
}

// A commandGroup is a heading in --help. Those without a title come last.
type commandGroup struct {
	title    string
	commands []subcommand
}

// commandGroups sorts the commands by purpose.
var commandGroups = []commandGroup{
	{"Look at traffic:", []subcommand{
		{"read", newReadCommand}, {"live", newLiveCommand}, {"view", newViewCommand}, {"decode", newDecodeCommand},
		{"agent", newAgentCommand},
	}},
	{"Find what is wrong:", []subcommand{
		{"explain", newExplainCommand}, {"lag", newLagCommand}, {"stats", newStatsCommand}, {"check", newCheckCommand},
		{"compare", newCompareCommand},
	}},
	{"Share it:", []subcommand{{"report", newReportCommand}, {"export", newExportCommand}}},
	{"Speak the protocol:", []subcommand{
		{"ping", newPingCommand}, {"proxy", newProxyCommand}, {"replay", newReplayCommand}, {"encode", newEncodeCommand},
		{"login", newLoginCommand}, {"logout", newLogoutCommand},
	}},
	{"Look up the protocol:", []subcommand{
		{"versions", newVersionsCommand}, {"layout", newLayoutCommand}, {"diff", newDiffCommand},
	}},
	{"", []subcommand{{"secrets", newSecretsTopic}}},
}

// commandNamed returns the command of a group that the arguments begin with, or nil.
func commandNamed(args []string) *subcommand {
	for _, group := range commandGroups {
		for i, c := range group.commands {
			if len(args) > 0 && args[0] == c.name && group.title != "" {
				return &group.commands[i]
			}
		}
	}
	return nil
}

func addAllCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	for _, group := range commandGroups {
		if group.title != "" {
			root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		}
		for _, c := range group.commands {
			cmd := c.build()
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
}
