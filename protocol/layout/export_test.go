package layout

// Uncorrected returns the generated layouts alone.
func Uncorrected() *Set {
	s := newSet()
	s.index(versionFiles()[0])
	return s
}
