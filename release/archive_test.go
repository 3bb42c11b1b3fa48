package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"testing"
)

var sample = []file{{"stempel", 0o755, []byte("program")}, {"docs/guide.md", 0o644, []byte("guide")}}

func TestATarKeepsModesAndContents(t *testing.T) {
	name, packed, err := pack("top", sample, false)
	if err != nil || name != "top.tar.gz" {
		t.Fatal(name, err)
	}
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	archive := tar.NewReader(plain)
	for _, want := range sample {
		header, err := archive.Next()
		if err != nil {
			t.Fatal(err)
		}
		if data, _ := io.ReadAll(archive); header.Name != "top/"+want.name || header.FileInfo().Mode() != want.mode || !bytes.Equal(data, want.data) {
			t.Errorf("%s came back as %+v with %q", want.name, header, data)
		}
	}
}

func TestAZipKeepsContents(t *testing.T) {
	name, packed, err := pack("top", sample, true)
	if err != nil || name != "top.zip" {
		t.Fatal(name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range sample {
		if data, err := fs.ReadFile(archive, "top/"+want.name); !bytes.Equal(data, want.data) {
			t.Errorf("%s came back as %q: %v", want.name, data, err)
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	t.Chdir("..")
	for want, given := range map[string][2]string{"-version": {"1.2 -X", "linux/amd64"}, "not a target": {"v1.2.3", "linux"}} {
		if err := release(given[0], given[1:], t.TempDir(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", given, err)
		}
	}
}
