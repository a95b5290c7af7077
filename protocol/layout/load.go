package layout

import "errors"

// Load returns the built-in layouts with users' files applied over them, in order.
func Load(paths ...string) (*Set, error) {
	if len(paths) == 0 {
		return Builtin(), nil
	}
	return nil, errors.New("layout files cannot be loaded yet")
}
