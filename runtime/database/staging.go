package database

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// A cluster's tasks cannot share the driver's transaction. So each attempt commits
// its rows to a staging table, and that transaction moves those of one attempt of each task.
//
// An empty trial table stands for as long as the driver wants rows. The driver drops it before
// it looks for the others, so an attempt that has found it will not leave a table unseen.

const stagingPrefix = "usql_staging_"

// stagingName has the second at which an output began, and names for that output and for an attempt.
var stagingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + stagingPrefix + `(\d{10})_[a-z2-7]{12}_([a-z2-7]{12}|trial)$`)
})

// staging is what the driver tells its tasks of an output.
type staging struct {
	Schema, Prefix, Shown string
	Columns               []stagedColumn // the target's, for each of the output's
}

type stagedColumn struct {
	Name, Declared string
	NotNull        bool
}

// randomName is in lower case, to which some servers fold the names of tables.
func randomName() string { return strings.ToLower(rand.Text()[:12]) }

// PlanStaging implements format.Stager.
func (o *Output) PlanStaging(ctx context.Context, target format.Target) ([]byte, error) {
	t, err := o.join(ctx, target)
	if err == nil {
		o.transaction = t
		err = t.planStaging(ctx, o)
	}
	if err != nil {
		return nil, o.explain(err)
	}
	return json.Marshal(o.staging)
}

func (t *transaction) planStaging(ctx context.Context, o *Output) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	s, err := t.open(ctx, true)
	if err != nil {
		return err
	}
	defer s.close()
	if err := o.plan(ctx, s, t.outputs); err != nil {
		return err
	}
	if o.table.exists && s.rewritten != "" {
		if rewritten, err := single[bool](ctx, s, s.rewritten, o.table.schema, o.table.name); rewritten || err != nil {
			return errors.Join(err, errors.New("it is a view, or has rules or row security, so an INSERT would not do what a bulk load does"))
		}
	}
	o.staging = &staging{
		Schema: o.table.schema, Prefix: fmt.Sprintf("%s%d_%s_", stagingPrefix, time.Now().Unix(), randomName()), Shown: o.table.shown,
		Columns: mapped(o.columns, func(c column) stagedColumn { return stagedColumn{c.name, c.declared, c.notNull} }),
	}
	t.stagings = append(t.stagings, o.staging)
	// A trial shows whether the user may do all that staging takes. Dropping comes first, so that nothing stays if it may not.
	trial := o.staging.trial(o.Connection)
	if err := s.exec(ctx, "DROP TABLE IF EXISTS "+trial.quoted); err != nil {
		return err
	}
	if err := s.create(ctx, trial); err != nil {
		return err
	}
	return s.copyRows(ctx, trial, trial.columns, []*table{trial})
}

func (p *staging) trial(c *Connection) *table { return p.table(c, p.Prefix+"trial") }

// table returns one whose columns check values as the target's do.
func (p *staging) table(c *Connection, name string) *table {
	t := &table{tableName: tableName{p.Schema, name}, shown: p.Shown, staging: true}
	t.quoted = c.dialect.traits().qualify(t.tableName)
	for _, staged := range p.Columns {
		t.columns = append(t.columns, column{name: staged.Name, declared: staged.Declared, notNull: staged.NotNull})
		t.columns[len(t.columns)-1].classify(c.dialect)
	}
	return t
}

// stagesAsText leaves it to the target to judge text, since a type's name lacks its character set and collation.
func (t traits) stagesAsText(c column) bool {
	return c.class == classText || c.class == classOther && t.parsesText
}

func (s *session) createStaging(ctx context.Context, t *table) error {
	definitions := mapped(t.columns, func(c column) string {
		if s.stagesAsText(c) {
			c.declared = s.dialect.declare(types.KindString)
		}
		return s.quote(c.name) + " " + c.declared + " NULL"
	})
	statements := []string{"CREATE " + s.stagingKind + "TABLE " + t.quoted + " (" + strings.Join(definitions, ", ") + ")" + s.tableOptions}
	if s.stagingGuard != "" {
		statements = append(statements, "ALTER TABLE "+t.quoted+" "+s.stagingGuard)
	}
	return s.exec(ctx, statements...)
}

// Stage implements format.Stager.
func (o *Output) Stage(plan []byte) (string, error) {
	var p staging
	if err := json.Unmarshal(plan, &p); err != nil {
		return "", err
	}
	o.table, o.trial, o.Replace = p.table(o.Connection, p.Prefix+randomName()), p.trial(o.Connection), false
	return o.table.name, nil
}

// Adopt implements format.Stager.
func (o *Output) Adopt(areas []format.Area) {
	t := o.transaction
	t.mutex.Lock()
	defer t.mutex.Unlock()
	o.areas, t.outputs = areas, append(t.outputs, o)
}

func (s *session) count(ctx context.Context, t *table) (int64, error) {
	return single[int64](ctx, s, "SELECT "+s.countRows+" FROM "+t.quoted)
}

// move fills an output's table from its staging tables, within the server.
func (s *session) move(ctx context.Context, o *Output) error {
	var tables []*table
	for _, area := range o.areas {
		from := o.staging.table(o.Connection, area.Name)
		if rows, err := s.count(ctx, from); err != nil {
			return err
		} else if rows != area.Rows { // PostgreSQL empties an unlogged table after a crash
			return fmt.Errorf("its staging table %s has %d rows of %d\n  fix: run the script again", area.Name, rows, area.Rows)
		}
		tables = append(tables, from)
	}
	return s.copyRows(ctx, o.table, o.columns, tables)
}

// copyRows selects text as an expression. From one column straight to another, MariaDB cuts it short without a warning.
func (s *session) copyRows(ctx context.Context, to *table, columns []column, from []*table) error {
	values := strings.Join(mapped(columns, func(c column) string {
		if s.stagesAsText(c) {
			return fmt.Sprintf("COALESCE(%s, %[1]s)", s.quote(c.name))
		}
		return s.quote(c.name)
	}), ", ")
	queries := mapped(from, func(t *table) string { return "SELECT " + values + " FROM " + t.quoted })
	return s.dialect.(server).insert(ctx, s, "INSERT INTO "+to.quoted+" ("+s.list(columns)+") ", queries)
}

// dropAllStaging first passes over the tables that are in use, as by an attempt that hangs, so that it has time for the others.
func (s *session) dropAllStaging(ctx context.Context, stagings []*staging) {
	for _, seconds := range []int{1, 60} {
		if s.lockWait != "" {
			_ = s.exec(ctx, fmt.Sprintf(s.lockWait, seconds)) // or else it only waits longer
		}
		for _, p := range stagings {
			s.dropStaging(ctx, p)
		}
	}
}

// dropStaging removes an output's staging tables, and those that a killed run left long ago, as far as it can.
func (s *session) dropStaging(ctx context.Context, p *staging) {
	const forgotten = 7 * 24 * time.Hour
	_ = s.exec(ctx, "DROP TABLE IF EXISTS "+p.trial(s.Connection).quoted)
	tables, _ := collect(ctx, s, (*tableName).fields, s.stagingTables, p.Schema) // a later run tries again
	for _, t := range tables {
		found := stagingName().FindStringSubmatch(t.name)
		if found == nil {
			continue
		}
		began, _ := strconv.ParseInt(found[1], 10, 64) // ten digits fit
		if strings.HasPrefix(t.name, p.Prefix) || time.Since(time.Unix(began, 0)) > forgotten {
			_ = s.exec(ctx, "DROP TABLE "+s.qualify(t))
		}
	}
}
