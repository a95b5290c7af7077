// Package layout says how the bytes of every packet are laid out, in every version.
//
// Layouts are data, written in the grammar of docs/layouts.md. A [Set] is a sequence of statements:
// those generated from minecraft-data, then corrections and newer releases, then users' files. A
// [Version] answers a question by replaying, in order, the statements that bear on it:
//
//	v := layout.Builtin().Version(763)
//	p := v.Packet(layout.Play, layout.Clientbound, "keep_alive")
//	fmt.Println(p.ID, v.Layout(p))
//
// Built-in statements are parsed only when a question needs them. Everything here is safe for
// concurrent use, and whatever is returned is shared and must not be changed.
package layout
