package layout

import "testing"

func TestBuiltinLayoutsHaveNoMistakes(t *testing.T) {
	for _, v := range Builtin().all() {
		if err := checkWhole(v); err != nil {
			t.Error(err)
		}
	}
}

func checkWhole(v *Version) (err error) {
	defer catch(&err)
	c := newChecker(v, v.place)
	c.packets()
	for _, channel := range v.Whole().channels {
		c.definition(aboutChannel+" "+channel.Name, channel.Layout)
	}
	return nil
}
