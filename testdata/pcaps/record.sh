#!/bin/sh
# Records every capture in this folder again. Needs Linux, root, tcpdump and `npm install`.
set -eu
cd "$(dirname "$0")"

# A network namespace with only loopback keeps other traffic out, and the bots in.
if [ "${1-}" != inside ]; then
	exec unshare --net sh ./record.sh inside
fi
ip link set lo up

record() {
	name=$1
	shift
	tcpdump -i lo --immediate-mode -w - 'tcp port 25565' >"$name.pcap" &
	tcpdump=$!
	trap 'kill $tcpdump' EXIT
	sleep 1
	node session.js "$@"
	sleep 1
	kill $tcpdump
	wait $tcpdump
	trap - EXIT
}

record chat-1.21.4 1.21.4
record chat-1.15.2 1.15.2
record chat-1.8.8 1.8.8
record encrypted-1.20.2 1.20.2 encrypted-1.20.2
editcap -F pcap -r chat-1.15.2.pcap late-1.15.2.pcap 179-184 186-400
