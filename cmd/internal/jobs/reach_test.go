package jobs

import "testing"

func TestAnAddressWithNoDatabaseMeansItsUsers(t *testing.T) {
	t.Setenv("PGDATABASE", "")
	for address, same := range map[string]bool{"postgres://jobs@localhost:5432": true, "postgres://sales@localhost:5432": false} {
		if samePostgres(address, "postgres://server@127.0.0.1:5432/jobs") != same {
			t.Errorf("%s: want %v", address, same)
		}
	}
}
