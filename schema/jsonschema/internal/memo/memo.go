// Package memo remembers results in maps that are made on first use.
package memo

// Cached returns the value under key, and computes it the first time.
func Cached[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, ok := (*cache)[key]
	if !ok {
		if value = compute(); *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}
