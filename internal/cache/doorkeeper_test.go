package cache

import (
	"math/rand/v2"
	"testing"
)

func TestADoorkeeperKnowsRepeatsAndFewStrangers(t *testing.T) {
	const keys = 100_000
	var door Doorkeeper
	random := rand.New(rand.NewPCG(1, 2))
	var strangersKnown, repeatsKnown int
	for range keys {
		hash := random.Uint64()
		if door.Knows(hash) {
			strangersKnown++
		}
		if door.Knows(hash) {
			repeatsKnown++
		}
	}
	if strangersKnown > keys/8 || repeatsKnown < keys*99/100 {
		t.Errorf("of %d keys it knew %d the first time and %d the second", keys, strangersKnown, repeatsKnown)
	}
}
