package encrypt

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// forWriting stands in for a version, and means the key to encrypt with.
	forWriting = 0

	loadTimeout = time.Minute
	// An expired key is looked at once in this time, so that neither an outage
	// nor a clock that runs ahead makes a request for each message.
	renewalPause = time.Minute
	failureTTL   = time.Second
	mostFailures = 256
)

type dataKey struct {
	cipher
	version int
	// renewAt is zero for a key that stays.
	renewAt time.Time
}

// keyring keeps the unwrapped keys of one rule on one subject.
type keyring struct {
	source keySource
	keys   sync.Map // version → *dataKey
	loads  singleflight.Group

	mu       sync.Mutex
	failures map[int]failure
}

type failure struct {
	err   error
	until time.Time
}

func newKeyring(source keySource) *keyring {
	return &keyring{source: source, failures: map[int]failure{}}
}

func (k *keyring) held(version int) (key *dataKey, fresh bool) {
	value, _ := k.keys.Load(version)
	key, ok := value.(*dataKey)
	return key, ok && (key.renewAt.IsZero() || k.source.now().Before(key.renewAt))
}

func (k *keyring) get(ctx context.Context, version int) (*dataKey, error) {
	if key, fresh := k.held(version); fresh {
		return key, nil
	}
	// The load outlives the caller that began it, whose cancellation must fail nobody else.
	loaded := k.loads.DoChan(strconv.Itoa(version), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		return k.load(ctx, version)
	})
	select {
	case result := <-loaded:
		return result.Val.(*dataKey), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (k *keyring) load(ctx context.Context, version int) (key *dataKey, err error) {
	old, fresh := k.held(version)
	if fresh {
		return old, nil
	}
	if err := k.recentFailure(version); err != nil {
		return nil, err
	}
	if version == forWriting {
		key, err = k.source.writingKey(ctx)
	} else {
		key, err = k.source.readingKey(ctx, version)
	}
	if err != nil {
		// As in Confluent's clients, a failed rotation does not stop a producer.
		if key == nil && old != nil && isOutage(err) {
			key = new(*old)
		}
		if key == nil {
			k.remember(version, err)
			return nil, err
		}
		slog.WarnContext(ctx, "encrypting with an expired key, since it cannot be replaced", "error", err)
	}
	if soonest := k.source.now().Add(renewalPause); !key.renewAt.IsZero() && key.renewAt.Before(soonest) {
		key.renewAt = soonest
	}
	k.keys.Store(version, key)
	return key, nil
}

func (k *keyring) recentFailure(version int) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if failed := k.failures[version]; k.source.now().Before(failed.until) {
		return failed.err
	}
	return nil
}

func (k *keyring) remember(version int, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.failures) >= mostFailures {
		clear(k.failures)
	}
	k.failures[version] = failure{err, k.source.now().Add(failureTTL)}
}
