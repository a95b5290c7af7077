// Package spelling finds the name that a user probably meant.
package spelling

import "strings"

// Hint returns "; did you mean NAME?" for the name nearest to word, or "" if none is near.
func Hint(word string, names []string) string {
	word = strings.ToLower(word)
	best, least := "", len(word)/3+2
	for _, name := range names {
		lower := strings.ToLower(name)
		edits := distance(word, lower)
		if len(word) > 2 && strings.Contains(lower, word) {
			edits = min(edits, len(word)/3+1)
		}
		if edits < least && edits < max(len(word), len(name)) {
			best, least = name, edits
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// distance counts the bytes to insert, remove or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
