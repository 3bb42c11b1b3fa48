package main

import (
	"github.com/stempel-registry/stempel/bench/internal/checks"
	"github.com/stempel-registry/stempel/bench/internal/commands"
	"github.com/stempel-registry/stempel/bench/internal/growth"
	"github.com/stempel-registry/stempel/bench/internal/keys"
	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/rates"
	"github.com/stempel-registry/stempel/bench/internal/serializers"
	"github.com/stempel-registry/stempel/bench/internal/sizes"
	"github.com/stempel-registry/stempel/bench/internal/soak"
)

type section struct {
	name, title string
	run         lab.Section
}

// sections run in this order. Each is a package in internal/, and the test runs them all.
var sections = []section{
	{"rates", "The registry", rates.Run},
	{"keys", "With keys, and under a flood", keys.Run},
	{"sizes", "Start-up and memory", sizes.Run},
	{"growth", "The server at ten times the size", growth.Run},
	{"pages", "Web pages", growth.Pages},
	{"commands", "Commands and the Go client", commands.Run},
	{"checks", "Checks", checks.Run},
	{"serializers", "Serializers", serializers.Run},
	{"soak", "Soak", soak.Run},
}
