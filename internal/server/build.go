package server

import "runtime/debug"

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
	if info.Main.Version != "" {
		build.Version = info.Main.Version
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			build.Commit = setting.Value
		}
	}
	return build
}
