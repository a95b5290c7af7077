package analysis

import (
	"reflect"
	"testing"

	"github.com/mcdump/mcdump/protocol"
	"github.com/mcdump/mcdump/protocol/codec"
)

type someMods struct{ protocol.Mods }

// A field that is added to Context must be added to hasContext.
func TestEachFieldTellsContextsApart(t *testing.T) {
	full := reflect.ValueOf(protocol.Context{
		Table: new(codec.Table), Protocol: 1, Unnumbered: true, Inferred: true, Compressed: true, Framing: protocol.Bare,
		Threshold: 1, Query: "a", Withheld: "b", Mods: new(someMods), Split: new(protocol.Split),
	})
	if !new(subject).hasContext(new(protocol.Context)) {
		t.Error("equal contexts differ")
	}
	for field, value := range full.Fields() {
		var one protocol.Context
		reflect.ValueOf(&one).Elem().FieldByIndex(field.Index).Set(value)
		if new(subject).hasContext(&one) || (&subject{context: one}).hasContext(new(protocol.Context)) {
			t.Errorf("%s makes no difference", field.Name)
		}
	}
}
