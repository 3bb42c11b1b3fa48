package registry

import (
	"strings"
	"testing"
)

func TestAFailedBackupBlamesTheStoreThatFailed(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	_ = data.Close()
	if _, err := r.Backup(t.Context()); !IsKind(err, Unavailable) || !strings.Contains(err.Error(), "the store could not be read") {
		t.Errorf("got %v", err)
	}
}
