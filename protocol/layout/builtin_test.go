package layout

import "testing"

func TestEveryBuiltinPacketHasALayout(t *testing.T) {
	for _, protocol := range Builtin().Protocols() {
		v := Builtin().Version(protocol)
		for _, name := range v.TypeNames() {
			if v.Type(name) == nil {
				t.Errorf("%s: no type %s", v.Name(), name)
			}
		}
		for _, state := range States {
			for _, dir := range Directions {
				for _, p := range v.Packets(state, dir) {
					if v.Layout(p) == nil {
						t.Errorf("%s: no layout for %s", v.Name(), p.Name)
					}
				}
			}
		}
	}
}
