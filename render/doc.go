// Package render turns records and reports into text: tables, JSON, CSV, trees and hex.
//
// Text from the wire stays text: control characters are always escaped.
package render
