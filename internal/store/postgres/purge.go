package postgres

import "context"

// purgeStep is how many revisions are purged under one lock.
const purgeStep = 20_000

// Purge implements [store.Store], in steps between which others can write.
func (s *Store) Purge(ctx context.Context, upTo int64) error {
	for {
		if done, err := s.raiseFloor(ctx, upTo); done || err != nil {
			return s.failed("purge", err)
		}
	}
}

func (s *Store) raiseFloor(ctx context.Context, upTo int64) (done bool, err error) {
	var now state
	l, err := s.lock(ctx, s.readState(&now))
	if err != nil {
		return false, err
	}
	defer l.release()
	if upTo = min(upTo, now.Head.Revision); upTo <= now.Floor {
		return true, now.check(nil)
	}
	floor := min(upTo, now.Floor+purgeStep)
	return floor == upTo, l.exchange(ctx, statement{sql: s.sql.purge, arguments: []argument{bigint(now.Floor), bigint(floor)}}, statement{sql: "COMMIT"})
}
