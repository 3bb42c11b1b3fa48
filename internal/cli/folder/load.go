package folder

import (
	"errors"
	"io/fs"
)

// Load reads a folder. If files are at fault, the error is [Faults].
func Load(files fs.FS, options Options) (*Folder, error) {
	return nil, errors.ErrUnsupported
}
