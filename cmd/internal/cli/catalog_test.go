package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
)

const shopScript = `CREATE DATABASE Shop;
CREATE TABLE Shop.dbo.[Sales.2024] (Id long, Town string, Price decimal?, Sold DateTime, Tags SQL.ARRAY<string>,
	INDEX ById CLUSTERED (Id DESC) PARTITIONED BY (Town) DISTRIBUTED BY HASH (Id) INTO 4);
ALTER TABLE Shop.dbo.[Sales.2024] ADD PARTITION ("Oslo"), PARTITION ("Lima");
INSERT INTO Shop.dbo.[Sales.2024] VALUES
	(1, "Oslo", (decimal?)1.50m, new DateTime(2024, 1, 20, 9, 30, 0), new SQL.ARRAY<string> {"a", "b"}),
	(2, "Lima", (decimal?)null, new DateTime(2024, 1, 21), new SQL.ARRAY<string> {"c"}),
	(3, "Oslo", (decimal?)20m, new DateTime(2024, 1, 22), new SQL.ARRAY<string>());
CREATE VIEW Towns AS SELECT Town FROM Shop.dbo.[Sales.2024];`

func enterShop(t *testing.T) {
	enter(t, map[string]string{"shop.usql": shopScript})
	usql(t, "run shop.usql", exitSuccess, "Wrote 3 rows", "table Shop.dbo.[Sales.2024] (3 rows)")
}

func TestCommandsThatOnlyReadWriteNothing(t *testing.T) {
	enter(t, map[string]string{"shop.usql": shopScript})
	usql(t, "check shop.usql", exitSuccess)
	usql(t, "explain shop.usql", exitSuccess, "Sales.2024")
	usql(t, "catalog", exitSuccess, "database  master\nschema    master.dbo\n")
	if _, err := os.Stat(".usql"); err == nil {
		t.Error("they made .usql")
	}
}

func TestCatalogListsAndDescribes(t *testing.T) {
	enterShop(t)
	usql(t, "catalog", exitSuccess, "database  Shop\nschema    Shop.dbo\ntable     Shop.dbo.[Sales.2024] (3 rows, ", "view      master.dbo.Towns\n")
	if listed := usql(t, "catalog Shop.dbo", exitSuccess, "Sales.2024"); strings.Contains(listed, "Towns") {
		t.Errorf("a schema has %s", listed)
	}
	usql(t, "catalog Shop..[Sales.2024]", exitSuccess, " Price decimal?\n", " Tags SQL.ARRAY<string>\n", " ById (Id DESC)\n",
		" HASH (Id) INTO 4\n", "partitioned by  (Town)\n", ` ("Oslo"): 2 rows, `, "2 Parquet files")
	usql(t, "catalog Towns", exitSuccess, "view master.dbo.Towns\n", "Town string\n", "\nCREATE VIEW Towns AS")
	usql(t, "catalog dbo.Towns --format json", exitSuccess, `"kind": "view"`, `"object": "Towns"`)
	var listed []struct{ Name string }
	if check(json.Unmarshal([]byte(usql(t, "catalog --format json", exitSuccess)), &listed)); len(listed) != 6 {
		t.Errorf("the catalog has %v", listed)
	}
	for line, phrase := range map[string]string{"towns": "has no towns", "a.b.c.d": "has no", "--format xml": "json", "--data-root no": "not a folder"} {
		usql(t, "catalog "+line, exitUsage, phrase)
	}
}

func TestDuckDBReadsATable(t *testing.T) {
	need.Programs(t, "duckdb")
	enterShop(t)
	var table struct{ Files []struct{ Path string } }
	check(json.Unmarshal([]byte(usql(t, "catalog Shop.dbo.[Sales.2024] --format json", exitSuccess)), &table))
	files := listed(table.Files, func(file struct{ Path string }) string { return "'" + file.Path + "'" })
	got, err := exec.Command("duckdb", "-list", "-noheader", "-c",
		"SELECT Id, Town, Price::DOUBLE, Sold::TIMESTAMP, Tags FROM read_parquet(list_value"+files+", union_by_name = true) ORDER BY Id").CombinedOutput()
	const want = "1|Oslo|1.5|2024-01-20 09:30:00|[a, b]\n2|Lima|NULL|2024-01-21 00:00:00|[c]\n3|Oslo|20.0|2024-01-22 00:00:00|[]\n"
	if err != nil || string(got) != want {
		t.Errorf("DuckDB gave %v and\n%s", err, got)
	}
}
