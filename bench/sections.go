package main

import (
	"github.com/stempel-registry/stempel/bench/internal/lab"
)

type section struct {
	name, title string
	run         lab.Section
}

// sections run in this order. Each is a package in internal/, and the test runs them all.
var sections = []section{
	// {"sizes", "Start-up and memory", sizes.Run},
}
