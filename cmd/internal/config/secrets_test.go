package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSecretsThatAreSpelledOut(t *testing.T) {
	for text, refused := range map[string]bool{
		`connections.db = "postgres://etl:hunter2@host/db"`:                true,
		`connections.db = "postgres://etl:${PW:-hunter2}@host/db"`:         true,
		`connections.db = "sqlserver://host?user id=etl&password=hunter2"`: true,
		`connections.db = "postgres://etl@host/db?sslpassword=hunter2"`:    true,
		`data-root = "https://a.blob.core.windows.net/c?sv=1&sig=hunter2"`: true,
		`spark.conf."spark.hadoop.fs.s3a.secret.key" = "hunter2"`:          true,
		`spark.conf."spark.hadoop.fs.azure.account.key.a.net" = "hunter2"`: true,
		`connections.db = "postgres://etl:${UNSET}@host:5432/db"`:          false,
		`connections.key = "sqlite:keys.db"`:                               false,
		`data-root = "https://a.blob.core.windows.net/c?${SAS}"`:           false,
		`spark.conf."spark.hadoop.fs.s3a.secret.key" = "${UNSET}"`:         false,
		`spark.conf."spark.kerberos.keytab" = "/etc/etl.keytab"`:           false,
	} {
		path := filepath.Join(t.TempDir(), Name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := CheckNoSecrets(path)
		if (err != nil) != refused || refused && (strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "hold a secret")) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
