package layout

import (
	"bytes"
	"flag"
	"os"
	"reflect"
	"testing"
)

var update = flag.Bool("update", false, "rewrite index.bin")

func TestStoredIndex(t *testing.T) {
	read := newSet()
	read.index(builtinFiles()...)
	want := appendSizes(little.AppendUint32(bytes.Clone(read.waiting.table), uint32(read.count)), builtinFiles())
	if *update {
		if err := os.WriteFile("index.bin", want, 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if !bytes.Equal(storedIndex, want) {
		t.Fatal("a built-in file has changed; run go test ./protocol/layout -run TestStoredIndex -update")
	}
	stored := freshBuiltin()
	if stored.count != read.count || !reflect.DeepEqual(stored.all(), read.all()) {
		t.Error("the stored index gives other statements than reading the files")
	}
	for _, v := range read.Versions() {
		if got := stored.Version(v.Protocol); got.order != v.order || got.place != v.place || got.Name() != v.Name() {
			t.Errorf("%s is declared otherwise by the stored index", v.Name())
		}
	}
}
