package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// Cluster is a Spark cluster to which a job server sends the jobs that name it.
type Cluster struct {
	Master string `toml:"master"`
	// Conf has Spark's settings, which override those of all applications.
	Conf map[string]string `toml:"conf"`
	// Binary is usql for the executors' system, if that is another.
	Binary string `toml:"binary" path:"true"`
}

// Cluster returns the cluster with a name. The error shows no setting.
func (f *File) Cluster(name string) (Cluster, error) {
	cluster, found := f.Spark.Clusters[name]
	if found {
		return cluster, nil
	}
	choice := "its operator has named none in " + Name
	if len(f.Spark.Clusters) > 0 {
		choice = "choose from " + strings.Join(slices.Sorted(maps.Keys(f.Spark.Clusters)), ", ")
	}
	return cluster, fmt.Errorf("the server has no cluster %s; %s", diag.Quote(name), choice)
}

func (f *File) checkClusters() error {
	for _, name := range slices.Sorted(maps.Keys(f.Spark.Clusters)) {
		if name == "" || f.Spark.Clusters[name].Master == "" {
			return fmt.Errorf("the cluster %s needs a name and a master\n  fix: under [spark.clusters.NAME], write such as master = \"yarn\"", diag.Quote(name))
		}
	}
	return nil
}
