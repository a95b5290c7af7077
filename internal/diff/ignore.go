package diff

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcdump/mcdump/internal/ignore"
	"github.com/mcdump/mcdump/protocol/layout"
)

// An Ignore list accepts known findings. The zero value accepts none.
type Ignore struct{ rules []rule }

// A rule holds globs. One about a type has no state.
type rule struct {
	line                            *ignore.Line
	state, dir, name, change, field string
}

// ReadIgnore reads files whose form docs/versions.md gives, and returns their lines too.
func ReadIgnore(paths []string) (Ignore, ignore.List, error) {
	var g Ignore
	lines, err := ignore.Read(paths, func(words []string) error {
		r, err := parseRule(words)
		g.rules = append(g.rules, r)
		return err
	})
	for i, line := range lines {
		g.rules[i].line = line
	}
	return g, lines, err
}

func parseRule(words []string) (r rule, err error) {
	count := len(words)
	words = append(words, "*", "*")
	switch isType := strings.EqualFold(words[0], "type"); {
	case isType && (count == 2 || count == 3):
		return rule{name: words[1], field: words[2]}, nil
	case isType || count < 3 || count > 5:
		return r, errors.New("expected STATE DIR PACKET [CHANGE [FIELD]], or type NAME [FIELD]")
	}
	r = rule{state: words[0], dir: words[1], name: words[2], change: words[3], field: words[4]}
	if r.state != "*" {
		_, err = layout.ParseState(r.state)
	}
	if r.dir != "*" && err == nil {
		_, err = layout.ParseDirection(r.dir)
	}
	if r.change != "*" && err == nil {
		_, err = ParseChange(r.change)
	}
	return r, err
}

func (r *rule) isAbout(f *Finding) bool {
	p := f.Packet()
	return ignore.Match(r.state, p.State.String()) && ignore.Match(r.dir, p.Dir.String()) &&
		ignore.Match(r.change, string(f.Change)) &&
		f.either(func(p *layout.Packet) bool { return isNamed(p, r.name) })
}

// without returns the details that the rule does not accept.
func (r *rule) without(details []Detail) []Detail {
	return slices.DeleteFunc(slices.Clone(details), func(d Detail) bool {
		accepted := ignore.Match(r.field, d.Field)
		r.line.Used = r.line.Used || accepted
		return accepted
	})
}

// Apply returns the findings that are not accepted.
func (g *Ignore) Apply(findings []Finding) (rest []Finding) {
	trimmed := map[*TypeChange]*TypeChange{}
	for _, reach := range Reaches(findings) {
		t := &TypeChange{Name: reach.Name, Details: reach.Details}
		for i := range g.rules {
			if r := &g.rules[i]; r.state == "" && ignore.Match(r.name, t.Name) {
				t.Details = r.without(t.Details)
			}
		}
		trimmed[reach.TypeChange] = t
	}
	for _, f := range findings {
		types := f.Types
		accepted := false
		before := countDetails(f)
		f.Types = nil
		for _, t := range types {
			if len(trimmed[t].Details) > 0 {
				f.Types = append(f.Types, trimmed[t])
			}
		}
		for i := range g.rules {
			switch r := &g.rules[i]; {
			case !r.isAbout(&f):
			case r.field == "*":
				r.line.Used = true
				accepted = true
			default:
				f.Details = r.without(f.Details)
			}
		}
		if f.Change == Changed && isOnlyRenamed(f) && countDetails(f) < before {
			f.Wire = false
		}
		if !accepted && (f.Change != Changed || len(f.Details)+len(f.Types) > 0) {
			rest = append(rest, f)
		}
	}
	return rest
}

func allDetails(f Finding) []Detail {
	details := slices.Clone(f.Details)
	for _, t := range f.Types {
		details = append(details, t.Details...)
	}
	return details
}

func countDetails(f Finding) int { return len(allDetails(f)) }

func isOnlyRenamed(f Finding) bool {
	return !slices.ContainsFunc(allDetails(f), func(d Detail) bool { return d.Change != Renamed })
}
