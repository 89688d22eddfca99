package jobs

import (
	"maps"
	"slices"

	"github.com/usql/usql/cmd/internal/api"
)

// Clusters returns the names that a submission can choose from. Their settings stay on the server.
func (s *Service) Clusters() []string { return slices.Sorted(maps.Keys(s.Settings.Spark.Clusters)) }

func (s *Service) validCluster(name string) error {
	if name == "" {
		return nil
	}
	if _, err := s.Settings.Cluster(name); err != nil {
		return api.Invalidf("%v", err)
	}
	return nil
}
