package render

import "github.com/mcdump/mcdump/protocol/jsontext"

// Printable makes text from the wire safe for a terminal, by escaping its control characters as JSON does.
func Printable(text string) string { return string(appendPrintable(nil, []byte(text))) }

func appendPrintable(dst, text []byte) []byte {
	start := len(dst)
	quoted := jsontext.AppendString(dst, text)
	dst = quoted[:start]
	if len(quoted)-start == len(text)+2 { // nothing was escaped
		return append(dst, text...)
	}
	for i := start + 1; i < len(quoted)-1; i++ {
		if quoted[i] == '\\' && (quoted[i+1] == '"' || quoted[i+1] == '\\') {
			i++
		}
		dst = append(dst, quoted[i])
	}
	return dst
}
