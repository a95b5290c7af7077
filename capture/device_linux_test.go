//go:build !libpcap

package capture

import (
	"bytes"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLiveOutlastsAnInterfaceGoingDownAndEndsWhenItIsRemoved(t *testing.T) {
	isolate(t)
	addPair(t)
	live, _ := listen(t, LiveOptions{Interface: "far"})
	var file bytes.Buffer
	live.SaveTo(NewWriter(&file))

	ip(t, "link set far down")
	_, err := Listen(t.Context(), LiveOptions{Interface: "far"})
	wantError(t, err, "interface far is down")
	wantError(t, live.Next(new(Segment)), "far went down")

	ip(t, "link set far up")
	inject(t, "far", unix.ETH_P_IP, ethernetBytes("0800", rawPacket("last")))
	ip(t, "link delete far")
	got := drain(live)
	wantError(t, got.err, "the interface was removed")
	if len(got.segments) != 1 {
		t.Errorf("got %v", got)
	}
	readBytes(file.Bytes()).expect(t, "last", "")
}

func TestDefaultInterfaceIsTheFirstThatIsInUse(t *testing.T) {
	isolate(t)
	addPair(t)
	ip(t, "address add 192.0.2.1/24 dev near")
	if live, _ := listen(t, LiveOptions{}); live.Interface() != "near" {
		t.Errorf("chose %s", live.Interface())
	}
}
