package layout

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// An index finds built-in statements by their key. A run uses few of them, so it holds only where each stands.
type index struct {
	scopes []scope
	// table holds the number of each chain's first entry, and then the entries. Entry 0 ends each chain, which runs
	// from the latest back.
	table []byte
	// taken has a bit for each entry.
	taken [maxEntries / 64]uint64
}

const (
	chains, maxEntries    = 1024, 1 << 13
	chainsSize, entrySize = 2 * chains, 16
)

// A scope is a stretch of a built-in file whose statements have the same versions and format.
type scope struct {
	file, text string
	spans      []span
	format     uint8
}

// An entry without a key begins a scope: at the start of a file if its line is 0. Its scope is then that file's number.
type entry struct {
	// start is the statement's place in its scope's text, and its key here lies from keyStart to keyEnd in that.
	start, order      uint32
	line, scope, next uint16
	keyStart, keyEnd  uint8
}

var little = binary.LittleEndian

func (x *index) entry(number uint16) entry {
	b := x.table[chainsSize+entrySize*int(number):][:entrySize]
	return entry{
		little.Uint32(b), little.Uint32(b[4:]), little.Uint16(b[8:]), little.Uint16(b[10:]), little.Uint16(b[12:]),
		b[14], b[15],
	}
}

func (x *index) entries() int { return (len(x.table) - chainsSize) / entrySize }

func (x *index) add(e entry) {
	first := x.chain(x.key(e))
	next := little.Uint16(first)
	little.PutUint16(first, uint16(x.entries()))
	b := little.AppendUint32(little.AppendUint32(x.table, e.start), e.order)
	b = little.AppendUint16(little.AppendUint16(b, e.line), e.scope)
	x.table = append(little.AppendUint16(b, next), e.keyStart, e.keyEnd)
}

func (x *index) key(e entry) string {
	if e.keyEnd == 0 {
		return ""
	}
	return x.scopes[e.scope].text[e.start:][e.keyStart:e.keyEnd]
}

func (x *index) chain(key string) []byte { return x.table[xxhash.Sum64String(key)%chains*2:] }

// take returns the entries of a key that have not been taken, in order.
func (x *index) take(key string) (taken []entry) {
	var e entry
	for number := little.Uint16(x.chain(key)); number != 0; number = e.next {
		e = x.entry(number)
		word, bit := &x.taken[number/64], uint64(1)<<(number%64)
		if *word&bit == 0 && int(e.keyEnd-e.keyStart) == len(key) && x.key(e) == key {
			*word |= bit
			taken = append(taken, e)
		}
	}
	slices.Reverse(taken)
	return taken
}

// about returns the statements of a key, in order. The Set must be locked, or still loading.
func (s *Set) about(key string) []*statement {
	taken := s.waiting.take(key)
	if taken == nil {
		return s.statements[key]
	}
	all := slices.Grow(s.statements[key], len(taken))
	for _, e := range taken {
		in := &s.waiting.scopes[e.scope]
		text := in.text[e.start:]
		all = append(all, &statement{
			place: place{in.file, int(e.line)}, order: int(e.order), key: keyOf(text), spans: in.spans, format: in.format,
			unread: text,
		})
	}
	s.statements[key] = all
	return all
}

// all returns every statement, by key, on the terms of about.
func (s *Set) all() map[string][]*statement {
	x := &s.waiting
	for number := range x.entries() {
		if key := x.key(x.entry(uint16(number))); key != "" {
			s.about(key)
		}
	}
	return s.statements
}

// index notes the statements of built-in files. Each begins a line, and no other line begins with a letter.
func (s *Set) index(files ...source) {
	x := &s.waiting
	x.table = slices.Grow(x.table, len(storedIndex))
	for i := range files {
		f := &files[i]
		e := entry{order: uint32(s.count), scope: uint16(i)}
		x.add(e)
		s.beginScope(f, e)
		for line := range strings.Lines(f.text) {
			e.line++
			e.order = uint32(s.count)
			switch {
			case line[0] < 'a' || line[0] > 'z':
			case line[0] == 'v', strings.HasPrefix(line, "in "), strings.HasPrefix(line, "format "):
				x.add(e)
				s.beginScope(f, e)
			default:
				s.count++
				x.addLine(entry{start: e.start, order: e.order + 1, line: e.line, scope: uint16(len(x.scopes) - 1)}, line)
			}
			e.start += uint32(len(line))
		}
	}
}

// beginScope follows an entry without a key.
func (s *Set) beginScope(f *source, e entry) {
	x := &s.waiting
	s.count = int(e.order)
	in := scope{file: f.file, text: f.text, format: 1}
	if e.line > 0 {
		in = x.scopes[len(x.scopes)-1]
		p := parser{place: place{f.file, int(e.line)}, rest: f.text[e.start:]}
		p.next()
		if p.accept("format") {
			in.format = p.tok[0] - '0'
		} else {
			s.readScope(&p, &in.spans)
		}
	}
	x.scopes = append(x.scopes, in)
}

// addLine notes a statement under its key. A "mark" goes under its table if it has a role, and under its packet if
// it has marks.
func (x *index) addLine(e entry, line string) {
	line = strings.TrimSuffix(line, "\n")
	if strings.HasPrefix(line, "change ") {
		e.keyStart = uint8(len("change "))
	}
	key := keyOf(line)
	e.keyEnd = e.keyStart + uint8(len(key))
	if key[0] != aboutMark[0] {
		x.add(e)
		return
	}
	head, _, hasMarks := strings.Cut(line, " !")
	name, rest, _ := strings.Cut(head[len(key)+1:], " ")
	if last := rest[strings.LastIndexByte(rest, ' ')+1:]; last != "" && last[0] >= 'a' { // and so no version
		x.add(e)
	}
	if hasMarks {
		e.keyEnd += uint8(1 + len(name))
		x.add(e)
	}
}
