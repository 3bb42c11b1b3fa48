package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// fileTime is fixed, so that the same source and toolchain give the same archive.
var fileTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack puts the files in a folder inside an archive, which is named after it.
func pack(folder string, files []file, asZip bool) (name string, archive []byte, err error) {
	write, extension := writeTar, ".tar.gz"
	if asZip {
		write, extension = writeZip, ".zip"
	}
	var buffer bytes.Buffer
	err = write(&buffer, folder+"/", files)
	return folder + extension, buffer.Bytes(), err
}

func writeTar(to io.Writer, prefix string, files []file) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: prefix + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: fileTime}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(to io.Writer, prefix string, files []file) error {
	archive := zip.NewWriter(to)
	for _, f := range files {
		header := &zip.FileHeader{Name: prefix + f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
