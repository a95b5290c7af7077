package layout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcdump/mcdump/internal/grammar"
	"github.com/mcdump/mcdump/internal/textfile"
)

// A source is a user's file.
type source struct {
	file, text string
	// version is the one that a protocol.json stands for, or that is wanted from a layout file.
	version string
	release string // a name for that version, should it be new
}

func (f *source) isJSON() bool { return strings.HasPrefix(strings.TrimSpace(f.text), "{") }

// readSource reads PATH or VERSION=PATH.
func readSource(argument string) (*source, error) {
	f := &source{file: argument}
	if version, path, ok := strings.Cut(argument, "="); ok {
		if _, err := os.Stat(argument); err != nil {
			f.version, f.file = strings.TrimSpace(version), path
		}
	}
	var err error
	f.text, err = textfile.Read(f.file)
	if err != nil || !f.isJSON() || f.version != "" {
		return f, err
	}
	sibling := filepath.Join(filepath.Dir(f.file), "version.json")
	text, err := textfile.Read(sibling)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	var about struct {
		Version          json.Number
		MinecraftVersion string
	}
	if err := json.Unmarshal([]byte(text), &about); err != nil {
		return nil, fmt.Errorf("%s: cannot tell the version of %s from it: %w", sibling, f.file, err)
	}
	f.version = about.Version.String()
	f.release = about.MinecraftVersion
	return f, nil
}

// Load returns the built-in layouts with users' files applied over them, in order.
//
// A file is in the layout grammar, or is a minecraft-data protocol.json. That replaces the whole of
// one version, which a version.json beside it gives, or the form VERSION=PATH.
func Load(paths ...string) (*Set, error) {
	if len(paths) == 0 {
		return Builtin(), nil
	}
	var sources []*source
	for _, path := range paths {
		f, err := readSource(path)
		switch {
		case err != nil:
			return nil, err
		case f.isJSON() && f.version == "":
			return nil, fmt.Errorf("%s: no version.json beside it says which version it is; give it as VERSION=PATH, such as "+
				"1.21.4=%[1]s", f.file)
		case !f.isJSON() && f.version != "":
			return nil, fmt.Errorf("%s: VERSION=PATH is for a protocol.json; in a layout file, write `in %s`", f.file, f.version)
		}
		sources = append(sources, f)
	}
	return load(sources)
}

// Open returns one version: by its name or number, from a minecraft-data protocol.json as it is, or
// from a layout file applied over s. VERSION=PATH says which, where a file does not.
func (s *Set) Open(argument string) (*Version, error) {
	v, unknown := s.Find(argument)
	if unknown == nil {
		return v, nil
	}
	f, err := readSource(argument)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(argument, `/\=`):
		return nil, fmt.Errorf("%w; nor is it a file", unknown)
	case err != nil:
		return nil, err
	case f.isJSON() && f.version == "":
		return openAlone(f)
	}
	sources := []*source{f}
	if !f.isJSON() {
		sources = append(slices.Clone(s.sources), f)
	}
	s, err = load(sources)
	if err != nil {
		return nil, err
	}
	if f.version != "" {
		return s.Find(f.version)
	}
	return s.onlyVersionOf(f.file)
}

func openAlone(f *source) (v *Version, err error) {
	defer catch(&err)
	v, err = FromProtocolJSON(f.file, f.text)
	if err == nil {
		newChecker(v, v.place).packets()
	}
	return v, err
}

// onlyVersionOf returns the one version that a file declares or, if it declares none, changes.
func (s *Set) onlyVersionOf(file string) (*Version, error) {
	var declared, changed []*Version
	for _, v := range s.Versions() {
		if v.place.file == file {
			declared = append(declared, v)
		}
		if slices.ContainsFunc(s.written, func(st *statement) bool { return st.file == file && v.obeys(st) }) {
			changed = append(changed, v)
		}
	}
	if len(declared) == 0 {
		declared = changed
	}
	if len(declared) != 1 {
		return nil, fmt.Errorf("%s is about %d versions; pick one with VERSION=PATH, such as 1.21.4=%[1]s",
			file, len(declared))
	}
	return declared[0], nil
}

// load applies files to today's layouts. If that fails, one in format 1 may be right about those of its time.
func load(sources []*source) (*Set, error) {
	s, err := loadInto(newSet(), sources)
	if err == nil {
		return s, nil
	}
	old := newSet()
	old.asFormat1 = true
	old.yieldsTo = map[*statement][]*statement{}
	if s, oldErr := loadInto(old, sources); oldErr == nil {
		return s, nil
	}
	return nil, err
}

func loadInto(s *Set, sources []*source) (_ *Set, err error) {
	defer catch(&err)
	s.sources, s.places = sources, map[*Type]place{}
	s.index(versionFiles()...)
	for _, f := range sources {
		if f.isJSON() {
			s.addProtocolJSON(s.versionFor(f), f.file, f.text)
		}
	}
	s.index(annotationFiles()...)
	s.builtins = s.count
	for _, f := range sources {
		if !f.isJSON() {
			s.parse(f)
		}
	}
	for _, v := range slices.Backward(s.Versions()) {
		s.check(v, v.imported || v.order > s.builtins)
	}
	for _, st := range s.written {
		s.checkSubjectExists(st)
		st.checkMarksLand()
	}
	return s, nil
}

func (s *Set) versionFor(f *source) *Version {
	if known := s.find(f.version, math.MaxInt); known != nil {
		return &Version{Protocol: known.Protocol}
	}
	n, ok := grammar.ParseNumber(f.version)
	if !ok || n < 0 || n > math.MaxInt32 {
		place{file: f.file}.fail("%v", s.unknownVersion(f.version))
	}
	return &Version{Protocol: int32(n), Releases: strings.Fields(f.release)}
}

// parse adds the statements of a user's file.
func (s *Set) parse(f *source) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.text)
	p := parser{place: place{f.file, 1}, rest: text, places: s.places, checkMark: s.checkMark}
	p.next()
	var scope []span
	format := 1
	hasSelectors := strings.Contains(text, "!"+SelectorMark)
	for p.skipLines(); p.tok != ""; p.skipLines() {
		at := p.place
		if p.accept("format") {
			format = int(p.number("the format's number", 1, math.MaxInt32))
			if format > grammar.Format {
				at.fail("the file is in format %d, and this mcdump reads up to format %d: update mcdump", format, grammar.Format)
			}
			p.endOfStatement()
			continue
		}
		if s.readScope(&p, &scope) {
			s.checkSpans(at, scope)
			continue
		}
		p.lenient = format == 1 && !hasSelectors
		st := &statement{place: at, spans: scope, format: uint8(format)}
		p.head(st)
		s.checkSpans(at, st.spans)
		p.body(st)
		s.addWritten(st)
	}
}

func (s *Set) checkSpans(at place, spans []span) {
	for _, sp := range spans {
		if first, last := s.bounds(at, sp, math.MaxInt); first > last {
			at.fail("the range %s..%s is empty: the older version comes first", sp.first, sp.last)
		}
	}
}

func (s *Set) addWritten(st *statement) {
	st.written, st.order = true, s.count+1
	if st.namesPacket() && st.id < 0 {
		st.name = s.packetName(st)
		if st.about == aboutPacket {
			st.key = packetKey(st.states[0], st.dirs[0], st.name)
		}
	}
	if s.asFormat1 && st.format == 1 {
		s.keepAsInFormat1(st)
	}
	s.add(st)
	s.written = append(s.written, st)
	if len(st.marks) > 0 {
		s.file(marksKey(st.states[0], st.dirs[0], st.name), st)
	}
	if st.id >= 0 {
		key := tableKey(aboutIDs, st.states[0], st.dirs[0])
		s.file(key, st)
	}
}

// packetName turns Mojang's name, or another letter case, into the name that the tables so far have.
func (s *Set) packetName(st *statement) string {
	name := ""
	for _, v := range slices.Backward(s.Versions()) {
		if !v.obeys(st) {
			continue
		}
		if p := findPacket(v.buildTable(st.states[0], st.dirs[0]), st.name); p != nil {
			name = cmp.Or(name, p.Name)
			if p.Name == st.name {
				return st.name
			}
		}
	}
	return cmp.Or(name, st.name)
}

// check checks as much of a version as users' files can have broken.
func (s *Set) check(v *Version, declared bool) {
	c, whole := newChecker(v, v.place), declared
	for _, st := range s.written {
		if !v.obeys(st) {
			continue
		}
		c.blame = st.place
		switch st.about {
		case aboutDefine:
		case aboutSnapshots:
			s.lookup(st.place, st.name, st.order)
		case aboutChannel:
			for state, dir := range tables() {
				if t := v.Channel(st.name, state, dir); t != nil {
					c.definition(st.key, t)
				}
			}
		case aboutType:
			if v.Type(st.name) != nil {
				c.subject = st.key
				c.readsAByte(&Type{Kind: Ref, Name: st.name})
				c.named(st.name)
			}
			whole = whole || !s.about(st.key)[0].written
		default:
			whole = true
		}
	}
	if !whole {
		return
	}
	c.packets()
	if !v.imported && !slices.ContainsFunc(v.Packets(Handshaking, Serverbound),
		func(p *Packet) bool { return p.Role == Handshake }) {
		if declared && v.parent == nil {
			v.place.fail("version %d starts from nothing, and has no handshake: inherit with `from VERSION`, or change a "+
				"version with `in VERSION`", v.Protocol)
		}
		c.blame.fail("%s is left without a handshake", v.Name())
	}
}

// checkSubjectExists catches a misspelt name, which would otherwise do nothing.
func (s *Set) checkSubjectExists(st *statement) {
	if st.change && !st.namesPacket() && s.about(st.key)[0].written && s.about(st.key)[0].change {
		st.fail("there is no %s to change", st.key)
	}
	if !st.namesPacket() || st.id >= 0 {
		return
	}
	obeyed := false
	for _, v := range s.Versions() {
		if v.obeys(st) {
			obeyed = true
			if slices.ContainsFunc(v.Packets(st.states[0], st.dirs[0]), func(p *Packet) bool { return p.Name == st.name }) {
				return
			}
		}
	}
	if obeyed {
		st.fail("there is no %s in these versions; a new packet needs its ID before its name",
			packetKey(st.states[0], st.dirs[0], st.name))
	}
}

// lastWritten returns the place of the last statement in a user's file that bears on a subject.
func (v *Version) lastWritten(key string) (place, bool) {
	for _, st := range slices.Backward(v.set.about(key)) {
		if st.written && v.obeys(st) {
			return st.place, true
		}
	}
	return v.place, false
}
