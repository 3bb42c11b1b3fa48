package postgres

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const escapeAdvice = "in a user name or password, write @ as %40, / as %2F, ? as %3F, & as %26, % as %25 and a space as %20"

var (
	scheme = regexp.MustCompile(`(?i)^postgres(ql)?://`)
	// With any other @, a part of the password would be taken for a host or a
	// database, and errors would show it.
	unambiguous = regexp.MustCompile(`^([^@/?]*@)?[^@]*$`)
	// secrets also finds a password that stands where a port should, for lack of a host.
	secrets = regexp.MustCompile(`(?is)^[^@]*@|[?&](ssl)?password=.*|:\d*[^\d/?,:\]].*`)
)

// IsURL reports whether a store's location names PostgreSQL and not a file.
func IsURL(location string) bool { return scheme.MatchString(location) }

func parseAddress(address string) (*pgxpool.Config, error) {
	if !IsURL(address) {
		return nil, errors.New("a PostgreSQL URL begins with postgres://")
	}
	rest := scheme.ReplaceAllString(address, "")
	if !unambiguous.MatchString(rest) {
		return nil, errors.New("the PostgreSQL URL is ambiguous: " + escapeAdvice)
	}
	if config, err := pgxpool.ParseConfig("postgres://" + rest); err == nil {
		return config, nil
	}
	// The parser's errors quote their input, so the cause is sought without secrets.
	if _, err := pgxpool.ParseConfig("postgres://" + secrets.ReplaceAllString(rest, "")); err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL is not valid: %w", err)
	}
	return nil, errors.New("the PostgreSQL URL is not valid: its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE, and " + escapeAdvice)
}

func describe(config *pgx.ConnConfig) string {
	return fmt.Sprintf("postgres://%s@%s/%s", config.User, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database)
}
