package wire_test

import (
	"fmt"

	"github.com/mcdump/mcdump/protocol/wire"
)

func Example() {
	data := wire.AppendVarInt(nil, 578)
	data = wire.AppendString(data, "localhost")
	data = wire.AppendFixed(data, uint16(25565))
	fmt.Printf("%x\n", data)

	version, size := wire.VarInt(data)
	data = data[size:]
	host, size := wire.String(data)
	port, _ := wire.Fixed[uint16](data[size:])
	fmt.Println(version, string(host), port)
	// Output:
	// c204096c6f63616c686f737463dd
	// 578 localhost 25565
}
