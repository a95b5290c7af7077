package analysis

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// ParseHex reads bytes as people paste them: in any letter case, with or without 0x or \x, and parted
// by nothing, spaces, colons, commas or dashes.
func ParseHex(text string) (data []byte, err error) {
	if rest := strings.TrimLeft(strings.TrimSpace(text), "0"); strings.HasPrefix(strings.TrimSpace(text), "0000") &&
		(strings.HasPrefix(rest, "  ") || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, "\t")) {
		return nil, errors.New("that looks like a dump with offsets; give only the bytes, as `xxd -p` or Wireshark's \"as a Hex Stream\" does")
	}
	isSeparator := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`:,;-"'`, r)
	}
	text = strings.NewReplacer(`\x`, " 0x", "0x", " 0x").Replace(strings.ToLower(text))
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		digits, prefixed := strings.CutPrefix(word, "0x")
		if prefixed && len(digits) == 1 {
			digits = "0" + digits
		}
		if data, err = hex.AppendDecode(data, []byte(digits)); errors.Is(err, hex.ErrLength) {
			return nil, fmt.Errorf("%.40q has an odd number of hex digits; each byte takes two", word)
		} else if err != nil {
			return nil, fmt.Errorf("%.40q is not hex", word)
		}
	}
	if len(data) == 0 {
		return nil, errors.New("there are no bytes to decode")
	}
	return data, nil
}
