package layout

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mcdump/mcdump/internal/grammar"
)

//go:generate go run ../../internal/importer/layouts $MINECRAFT_DATA data/generated.layout

var (
	//go:embed data/generated.layout
	generatedText string
	//go:embed data/corrections.layout
	correctionsText string
	//go:embed data/newest.layout
	newestText string
	//go:embed data/roles.layout
	rolesText string
	//go:embed data/official.layout
	officialText string
	//go:embed data/channels.layout
	channelsText string
	//go:embed data/meanings.layout
	meaningsText string
	//go:embed data/names.layout
	namesText string
	//go:embed data/selectors.layout
	selectorsText string
	//go:embed data/loaders.layout
	loadersText string
	//go:embed data/private.layout
	privateText string
	//go:embed data/limits.layout
	limitsText string
	//go:embed data/analysis.layout
	analysisText string
	//go:embed data/speaking.layout
	speakingText string
	//go:embed data/compare.layout
	compareText string
)

// versionFiles say what the bytes are.
func versionFiles() []source {
	return []source{
		{file: "generated.layout", text: generatedText},
		{file: "corrections.layout", text: correctionsText},
		{file: "newest.layout", text: newestText},
	}
}

// annotationFiles add what minecraft-data does not say, and so apply to a user's protocol.json too.
func annotationFiles() []source {
	return []source{
		{file: "roles.layout", text: rolesText},
		{file: "official.layout", text: officialText},
		{file: "channels.layout", text: channelsText},
		{file: "meanings.layout", text: meaningsText},
		{file: "names.layout", text: namesText},
		{file: "selectors.layout", text: selectorsText},
		{file: "private.layout", text: privateText},
		{file: "loaders.layout", text: loadersText},
		{file: "limits.layout", text: limitsText},
		{file: "analysis.layout", text: analysisText},
		{file: "speaking.layout", text: speakingText},
		{file: "compare.layout", text: compareText},
	}
}

// A Set holds the layouts of many versions.
type Set struct {
	versions map[int32]*Version
	named    map[string][]*Version // by lower-case release name, in order of declaration
	// statements holds those that have been asked for, by key, and waiting the other built-in ones.
	statements map[string][]*statement
	waiting    index
	count      int // of statements and versions so far

	// Users' files, their statements, and where each of their types was written.
	sources []*source
	written []*statement
	places  map[*Type]place

	builtins int // count, before the first of the layout files
	// asFormat1 has files in format 1 meet the layouts as they were then.
	asFormat1 bool
	// yieldsTo then lists, for a built-in statement, those in whose versions it is set aside.
	yieldsTo map[*statement][]*statement

	mu sync.Mutex // guards parsing on demand, and each Version's cache
	// snapshots is nil until it is asked for.
	snapshots []Snapshot
}

var builtin = sync.OnceValue(freshBuiltin)

// Builtin returns the layouts that ship with mcdump.
func Builtin() *Set { return builtin() }

func newSet() *Set {
	return &Set{
		versions:   make(map[int32]*Version, 64),
		named:      make(map[string][]*Version, 128),
		statements: map[string][]*statement{},
		waiting:    index{table: make([]byte, chainsSize+entrySize)},
	}
}

func (s *Set) file(key string, st *statement) { s.statements[key] = append(s.about(key), st) }

func (s *Set) add(st *statement) {
	s.count++
	st.order = s.count
	s.file(st.key, st)
}

// readScope reads a "version" or "in" statement, if one is next, and makes its versions the default.
func (s *Set) readScope(p *parser, scope *[]span) bool {
	switch {
	case p.accept("in"):
		*scope = p.spans()
	case p.accept("version"):
		v := &Version{place: p.place, Protocol: int32(p.number("a protocol number", 0, math.MaxInt32))}
		for p.word && v.parent == nil {
			if p.accept("from") {
				v.parent = s.lookup(p.place, p.name("the version to inherit from"), math.MaxInt)
			} else {
				v.Releases = append(v.Releases, p.name("a release's name"))
			}
		}
		s.declare(v)
		*scope = v.span()
	default:
		return false
	}
	p.endOfStatement()
	return true
}

func (s *Set) declare(v *Version) {
	if old := s.versions[v.Protocol]; old != nil && len(v.Releases) == 0 {
		v.Releases = old.Releases
	}
	s.count++
	v.set, v.order = s, s.count
	v.imported = v.imported || v.parent != nil && v.parent.imported
	s.versions[v.Protocol] = v
	for _, release := range v.Releases {
		name := strings.ToLower(release)
		s.named[name] = append(s.named[name], v)
	}
}

// find prefers, where a name has been given twice, the last to be declared before order.
func (s *Set) find(nameOrNumber string, order int) *Version {
	if named := s.named[strings.ToLower(nameOrNumber)]; named != nil {
		later, _ := slices.BinarySearchFunc(named, order, func(v *Version, order int) int {
			return cmp.Compare(v.order, order)
		})
		return s.versions[named[max(later-1, 0)].Protocol]
	}
	if n, ok := grammar.ParseNumber(nameOrNumber); ok && n == int64(int32(n)) {
		return s.versions[int32(n)]
	}
	return nil
}

func (s *Set) lookup(at place, nameOrNumber string, order int) *Version {
	v := s.find(nameOrNumber, order)
	if v == nil {
		at.fail("%v", s.unknownVersion(nameOrNumber))
	}
	return v
}

func (s *Set) unknownVersion(name string) error {
	all := s.Versions()
	oldest, newest := all[0], all[len(all)-1]
	return fmt.Errorf("unknown version %q: give a release from %s to %s, or its protocol number (`mcdump versions` "+
		"lists them)",
		name, oldest.names()[0], newest.names()[len(newest.names())-1])
}

// Find returns the version with a release name, such as "1.20.1", or a protocol number.
func (s *Set) Find(nameOrNumber string) (*Version, error) {
	name := strings.TrimSpace(nameOrNumber)
	// Name joins two releases with a dash, and what is printed should be accepted.
	first, _, _ := strings.Cut(name, "–")
	if v := s.find(first, math.MaxInt); v != nil && (first == name || name == v.Name()) {
		return v, nil
	}
	if snapshot := s.snapshotCalled(name); snapshot != nil {
		return nil, fmt.Errorf("%s (protocol %d) has no layouts of its own, and is read with those of %s: give that",
			snapshot.Name, snapshot.Protocol, snapshot.Version.names()[0])
	}
	return nil, s.unknownVersion(name)
}

// Versions lists the versions, by protocol number.
func (s *Set) Versions() []*Version {
	return slices.SortedFunc(maps.Values(s.versions), func(a, b *Version) int {
		return cmp.Compare(a.Protocol, b.Protocol)
	})
}

// Version returns the version with a protocol number, or nil.
func (s *Set) Version(protocol int32) *Version { return s.versions[protocol] }

// covers tells whether a statement's own range holds a protocol number. If so, its head has been read.
func (s *Set) covers(st *statement, protocol int32) bool {
	st.readSpans()
	holds := len(st.spans) == 0 || slices.ContainsFunc(st.spans, func(sp span) bool {
		first, last := s.bounds(st.place, sp, st.order)
		return first <= protocol && protocol <= last
	})
	if holds {
		st.readHead()
	}
	return holds
}

func (s *Set) bounds(at place, sp span, order int) (first, last int32) {
	first, last = 0, math.MaxInt32
	if sp.first != "" {
		first = s.lookup(at, sp.first, order).Protocol
	}
	if sp.last != "" {
		last = s.lookup(at, sp.last, order).Protocol
	}
	return first, last
}
