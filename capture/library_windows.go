package capture

import (
	"fmt"

	"github.com/gopacket/gopacket/pcap"
)

func loadLibrary() error {
	if err := pcap.LoadWinPCAP(); err != nil {
		return fmt.Errorf("live capture needs Npcap, from https://npcap.com: %w", err)
	}
	return nil
}
