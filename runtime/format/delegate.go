package format

import "context"

// Delegator is a remote Extractor or Stager that a cluster's tasks can use in the
// driver's place. The rows of any other remote format pass through the driver.
type Delegator interface {
	// Access returns the name of its connection, and the address by which a task reaches the same
	// system, from another machine if elsewhere is set. The address is "" if there is none.
	Access(elsewhere bool) (name, address string)
	// Reach returns why this process cannot connect, or nil.
	Reach(ctx context.Context) error
}

// Stager is a Destination that many tasks can load at once. Each attempt fills a
// staging area of its own, and the driver's transaction takes the rows of some of those.
type Stager interface {
	Destination
	Delegator
	// PlanStaging is the driver's call in place of Open, and returns what Stage needs. After an error,
	// another Destination may still Open the target. The areas are removed when its transaction ends.
	PlanStaging(ctx context.Context, target Target) (plan []byte, err error)
	// Stage is a task's call before Open, which then writes to a new area. It returns the area's name.
	// An attempt may outlive the driver's transaction, and must then leave no area.
	Stage(plan []byte) (name string, err error)
	// Adopt has the driver's transaction take the rows of some areas, in their order.
	Adopt(areas []Area)
}

// Area is a staging area that a task has filled.
type Area struct {
	Name string
	Rows int64
}
