package databasetest

import "testing"

func TestMain(m *testing.M) { Main(m) }

func TestEachCallGetsAnEmptyDatabase(t *testing.T) {
	for name, open := range map[string]func(testing.TB) Database{"postgres": Postgres, "mariadb": MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for range 2 {
				if _, err := open(t).DB.Exec("CREATE TABLE once (n int)"); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
