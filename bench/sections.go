package main

import (
	"github.com/stempel-registry/stempel/bench/internal/keys"
	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/rates"
)

type section struct {
	name, title string
	run         lab.Section
}

// sections run in this order. Each is a package in internal/, and the test runs them all.
var sections = []section{
	{"rates", "The registry", rates.Run},
	{"keys", "With keys, and under a flood", keys.Run},
}
