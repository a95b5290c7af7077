package capture

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// An Interface is something that Listen can capture from.
type Interface struct {
	Name        string
	Description string
	Addresses   []netip.Addr
	Up          bool
}

// Interfaces lists the interfaces, the likeliest first, much as tcpdump does.
func Interfaces() ([]Interface, error) {
	interfaces, err := systemInterfaces()
	if err == nil && len(interfaces) == 0 {
		err = errors.New("found no network interface to capture from")
	}
	return interfaces, err
}

// findInterface takes a name, a description, or a place in the list from 1. "" is the first.
func findInterface(interfaces []Interface, wanted string) (Interface, error) {
	at := slices.IndexFunc(interfaces, func(i Interface) bool { return wanted == "" || i.Name == wanted })
	if at < 0 {
		at = slices.IndexFunc(interfaces, func(i Interface) bool { return strings.EqualFold(i.Description, wanted) })
	}
	if number, err := strconv.Atoi(wanted); at < 0 && err == nil && 0 < number && number <= len(interfaces) {
		at = number - 1
	}
	if at >= 0 {
		return interfaces[at], nil
	}
	names := make([]string, len(interfaces))
	for i, known := range interfaces {
		names[i] = known.Name
	}
	return Interface{}, fmt.Errorf("there is no interface %q; there are: %s", wanted, strings.Join(names, ", "))
}
