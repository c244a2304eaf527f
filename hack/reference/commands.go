package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetroll/fleetroll/internal/cli/cmd"
)

func pluginPage() *page {
	root := cmd.NewCommand(nil)
	// Its default is in the home directory of whoever runs this.
	root.Flag("cache-dir").DefValue = "~/.kube/cache"

	p := newPage("kubectl-fleetroll.md", root.CommandPath(), root.Short)
	p.paragraph(p.summary + ". [The guide](../cli.md) shows the commands at work.")
	commands := descendants(root)
	var rows [][]string
	for _, command := range commands {
		rows = append(rows, []string{link(code(pathBelowRoot(command)), anchor(pathBelowRoot(command))), prose(command.Short)})
	}
	p.table([]string{"Command", "Purpose"}, rows)
	for _, command := range commands {
		p.command(command)
	}
	p.heading("Flags of every command")
	p.paragraph("These are kubectl's own.")
	p.flags(root.PersistentFlags().FlagUsages())
	return p
}

func descendants(parent *cobra.Command) (commands []*cobra.Command) {
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			commands = append(append(commands, command), descendants(command)...)
		}
	}
	return commands
}

func pathBelowRoot(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().CommandPath()+" ")
}

func (p *page) command(command *cobra.Command) {
	p.heading(pathBelowRoot(command))
	p.block("text", command.UseLine())
	if command.Long == "" {
		p.paragraph(prose(command.Short) + ".")
	}
	p.help(command.Long)
	p.examples(command.Example)
	own := command.LocalFlags()
	if parent := command.Parent(); parent.HasParent() {
		own.AddFlagSet(parent.PersistentFlags())
	}
	p.flags(own.FlagUsages())
}

// serverPage asks the built program, as a main package cannot be imported.
func serverPage(program string) (*page, error) {
	output, err := exec.CommandContext(context.Background(), "bin/"+program, "--help").Output()
	if err != nil {
		return nil, fmt.Errorf("bin/%s --help: %w", program, err)
	}
	sections := serverHelp.FindStringSubmatch(string(output))
	if sections == nil {
		return nil, fmt.Errorf("bin/%s --help lacks a description, examples or flags", program)
	}
	p := newPage(program+".md", program, sections[1])
	p.help(strings.TrimSuffix(sections[1], ".") + ".")
	p.examples(sections[2])
	p.flags(sections[3])
	return p, nil
}

var (
	serverHelp = regexp.MustCompile(`(?s)^(.+?)\n\nUsage:\n.*?\nExamples:\n(.+?)\n\n.*?Flags:\n(.+?)\n(?:\n|$)`)
	// indented matches the lines that a help text sets out by hand.
	indented  = regexp.MustCompile(`(?m)(^  .*\n?)+`)
	indent    = regexp.MustCompile(`(?m)^  `)
	flagUsage = regexp.MustCompile(`(?m)^ +((?:-\w, )?--\S+(?: \S+)?)  +(.*?)(?: \(default "?(.*?)"?\))?$`)
)

func (p *page) help(text string) {
	blocks := indented.FindAllString(text, -1)
	for i, between := range indented.Split(text, -1) {
		for paragraph := range strings.SplitSeq(between, "\n\n") {
			p.paragraph(prose(paragraph))
		}
		if i < len(blocks) {
			p.block("text", unindent(blocks[i]))
		}
	}
}

func (p *page) examples(text string) {
	p.block("sh", unindent(text))
}

func unindent(text string) string {
	return strings.TrimRight(indent.ReplaceAllString(text, ""), "\n")
}

// flags makes a table of the lines that --help prints.
func (p *page) flags(usages string) {
	var rows [][]string
	for _, match := range flagUsage.FindAllStringSubmatch(usages, -1) {
		name, usage, byDefault := match[1], match[2], match[3]
		if byDefault != "" {
			byDefault = code(byDefault)
		}
		rows = append(rows, []string{code(name), byDefault, prose(usage)})
	}
	p.table([]string{"Flag", "Default", "Meaning"}, rows)
}
