package server

import (
	"cmp"
	"runtime/debug"
)

// releaseVersion is set by the linker, in the archives and the image.
var releaseVersion string

// Build identifies this binary.
type Build struct {
	Version, Commit string
}

// CurrentBuild returns what the Go toolchain recorded.
func CurrentBuild() Build {
	build := Build{Version: "(devel)", Commit: "unknown"}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return build
	}
	build.Version = cmp.Or(releaseVersion, info.Main.Version, build.Version)
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			build.Commit = setting.Value
		}
	}
	return build
}
