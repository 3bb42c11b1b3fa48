package postgrestest

import "testing"

func TestPutBack(t *testing.T) {
	cluster := New(t)
	address := cluster.URL(t)
	Exec(t, address, `CREATE TABLE kept ()`)
	putBack := cluster.Save(t)
	Exec(t, Bouncer(t, address), `CREATE TABLE lost ()`)
	putBack()
	Exec(t, address, `TABLE kept; CREATE TABLE lost ()`)
}
