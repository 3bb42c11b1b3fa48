package load

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json"
)

// Check judges the body of an answer.
type Check func(body []byte) error

// Expect returns a check that decodes the body for a judge.
func Expect[Answer any](judge func(Answer) error) Check {
	return func(body []byte) error {
		var got Answer
		err := json.Unmarshal(body, &got)
		if err == nil {
			err = judge(got)
		}
		if err != nil {
			return fmt.Errorf("%w in %.500q", err, body)
		}
		return nil
	}
}

// Remember makes a check cheap: a body that has passed before passes unread.
func Remember(full Check) Check {
	var passed atomic.Pointer[[]byte]
	return func(body []byte) error {
		if known := passed.Load(); known != nil && bytes.Equal(*known, body) {
			return nil
		}
		if err := full(body); err != nil {
			return err
		}
		passed.Store(new(bytes.Clone(body)))
		return nil
	}
}

func Same[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v instead of %v", what, got, want)
	}
	return nil
}

// Holds returns a check that the body has a text in it.
func Holds(text string) Check {
	return func(body []byte) error {
		if !bytes.Contains(body, []byte(text)) {
			return fmt.Errorf("no %q in %.500q", text, body)
		}
		return nil
	}
}
