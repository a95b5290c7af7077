package layout

// Uncorrected returns the generated layouts alone.
func Uncorrected() *Set {
	s := newSet()
	s.index("generated.layout", generatedText)
	return s
}
