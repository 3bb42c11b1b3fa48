package schema

import "github.com/stempel-registry/stempel/schema/internal/parsed"

// ImportMemo spares a row of parses the work on imports that they have in common.
// It changes no result, and holds a bounded amount. The zero value is ready to use,
// by one goroutine.
type ImportMemo = parsed.Memo
