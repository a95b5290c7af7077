package layout

import (
	"fmt"
	"strings"
)

// A State is a phase of a connection, with packet IDs of its own.
type State uint8

// The states, in the order in which a connection meets them.
const (
	Handshaking State = iota
	Status
	Login
	Configuration
	Play
)

// States lists every State.
var States = [...]State{Handshaking, Status, Login, Configuration, Play}

func (s State) String() string {
	return [...]string{"handshaking", "status", "login", "configuration", "play"}[s]
}

// A Direction says which end a packet travels to.
type Direction uint8

// The directions.
const (
	Serverbound Direction = iota
	Clientbound
)

// Directions lists both directions.
var Directions = [...]Direction{Serverbound, Clientbound}

func (d Direction) String() string { return [...]string{"serverbound", "clientbound"}[d] }

// Reverse returns the other direction.
func (d Direction) Reverse() Direction { return 1 - d }

// ParseState returns the state with a name, in any letter case.
func ParseState(name string) (State, error) {
	for _, s := range States {
		if strings.EqualFold(strings.TrimSpace(name), s.String()) {
			return s, nil
		}
	}
	return 0, fmt.Errorf("unknown state %q: give handshaking, status, login, configuration or play", name)
}

// ParseDirection returns the direction with a name, in any letter case.
func ParseDirection(name string) (Direction, error) {
	for _, d := range Directions {
		if strings.EqualFold(strings.TrimSpace(name), d.String()) {
			return d, nil
		}
	}
	return 0, fmt.Errorf("unknown direction %q: give serverbound or clientbound", name)
}
