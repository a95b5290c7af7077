package layout

import (
	"bytes"
	_ "embed"
	"slices"
)

// storedIndex spares each start the reading of all built-in files, which would take a tenth of it. It is their index's
// table, and then the Set's count and the size of each file, in four bytes each.
//
//go:embed index.bin
var storedIndex []byte

func builtinFiles() []source { return slices.Concat(versionFiles(), annotationFiles()) }

func appendSizes(dst []byte, files []source) []byte {
	for _, f := range files {
		dst = little.AppendUint32(dst, uint32(len(f.text)))
	}
	return dst
}

func freshBuiltin() *Set {
	s, files := newSet(), builtinFiles()
	stored, isCurrent := bytes.CutSuffix(storedIndex, appendSizes(nil, files))
	if !isCurrent { // a file is being edited
		s.index(files...)
		return s
	}
	end := len(stored) - 4
	s.waiting.table = stored[:end]
	starts := s.waiting.take("")
	s.waiting.scopes = make([]scope, 0, len(starts))
	for _, e := range starts {
		s.beginScope(&files[e.scope], e)
	}
	s.count = int(little.Uint32(stored[end:]))
	return s
}
