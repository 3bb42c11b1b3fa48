package schema

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a positive duration such as 90s, 15m, 1h30m or 7d, or
// one of ISO 8601 in days and less, such as PT15M.
func ParseDuration(text string) (time.Duration, error) {
	age, ok := readDuration(text)
	if !ok {
		return 0, fmt.Errorf("%.100q is not a duration above zero, such as 90s, 15m, 1h30m, 7d or PT15M", text)
	}
	return age, nil
}

var (
	// Each has days, hours, minutes and seconds. P1M, a month, has no fixed length.
	plainDuration = regexp.MustCompile(`^(?:(\d+)d ?)?(?:(\d+)h ?)?(?:(\d+)m ?)?(?:(\d+)s)?$`)
	isoDuration   = regexp.MustCompile(`^p(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?)?$`)
)

func readDuration(text string) (age time.Duration, ok bool) {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "" {
		return 0, false
	}
	form := plainDuration
	if text[0] == 'p' {
		form = isoDuration
	}
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		// Fractions, and less than a second.
		age, _ = time.ParseDuration(text)
		return max(age, 0), age > 0
	}
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		count, err := strconv.ParseInt("0"+parts[i+1], 10, 64)
		if err != nil || count > int64((math.MaxInt64-age)/unit) {
			return 0, false
		}
		age += time.Duration(count) * unit
	}
	return age, age > 0
}
