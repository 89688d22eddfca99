package database

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
)

// transaction is all that a run writes to one database. It is a format.Participant.
//
// It takes no lock while the script could still need one: rows wait in spools,
// and are loaded once all reading is over. Only a script's sole use of any
// database is loaded while its rows are computed.
type transaction struct {
	*Connection
	ctx    context.Context // ends with the run
	cancel context.CancelFunc

	mutex    sync.Mutex
	outputs  []*Output
	spools   []*spool
	stagings []*staging
	// loaded waits for a load that has started early.
	loaded func() error

	session *session
	created []*table // and not yet committed
}

func newTransaction(ctx context.Context, c *Connection) *transaction {
	t := &transaction{Connection: c}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// add plans an output, and returns where its encoded rows go.
func (t *transaction) add(ctx context.Context, o *Output) (io.WriteCloser, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	s, err := t.open(ctx, true)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := o.plan(ctx, s, t.outputs); err != nil {
		return nil, err
	}
	if t.outputs = append(t.outputs, o); o.target.Alone {
		return t.stream(o), nil
	}
	file, err := o.Memory.NewSpillFile()
	if err != nil {
		return nil, err
	}
	rows := &spool{SpillFile: file}
	o.rows, t.spools = rows, append(t.spools, rows)
	return rows, nil
}

// stream starts the load with the first rows, so that the work before them holds no lock.
func (t *transaction) stream(o *Output) io.WriteCloser {
	from, to := io.Pipe()
	rows := bufio.NewReader(from)
	o.rows = rows
	context.AfterFunc(t.ctx, func() { _ = from.CloseWithError(t.ctx.Err()) })
	done := make(chan error, 1)
	t.loaded = sync.OnceValue(func() error { return <-done })
	go func() {
		_, _ = rows.Peek(1) // the pipe repeats its error
		err := diag.Recover(t.load)
		_ = from.CloseWithError(err) // which the writer gets
		done <- err
	}()
	return to
}

// Prepare implements format.Participant.
func (t *transaction) Prepare(context.Context) error {
	if t.loaded != nil {
		return t.loaded()
	}
	slices.SortFunc(t.outputs, func(a, b *Output) int { return a.target.Order - b.target.Order })
	return diag.Recover(t.load)
}

// load empties tables in the reverse of the script's order and fills them in
// that order, which suits foreign keys if parents come first.
func (t *transaction) load() (err error) {
	if t.session, err = t.open(t.ctx, true); err != nil {
		return err
	}
	once := func(statements []string) func() error {
		return func() error { return t.outputs[0].explain(t.session.exec(t.ctx, statements...)) }
	}
	each := func(do func(*Output) error, outputs []*Output) func() error {
		return func() (err error) {
			for i := 0; i < len(outputs) && err == nil; i++ {
				err = outputs[i].explain(do(outputs[i]))
			}
			return err
		}
	}
	reversed := slices.Clone(t.outputs)
	slices.Reverse(reversed)
	steps := []func() error{once(t.session.beginWriting), each(t.ensure, t.outputs), each(t.empty, reversed), each(t.fill, t.outputs), once(t.session.check)}
	if t.session.createCommits {
		steps[0], steps[1] = steps[1], steps[0]
	}
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i]()
	}
	return err
}

// ensure creates an output's table, or checks that it is still as it was planned.
func (t *transaction) ensure(o *Output) error {
	if slices.Contains(t.created, o.table) {
		return nil
	}
	if !o.table.exists && t.session.claim != "" {
		if _, err := single[any](t.ctx, t.session, t.session.claim, o.table.schema, o.table.name); err != nil {
			return err
		}
	}
	columns, err := t.session.columnsOf(t.ctx, o.table.tableName)
	switch {
	case err != nil:
		return err
	case columns == nil && !o.table.exists:
		if err = t.session.create(t.ctx, o.table); err == nil {
			t.created = append(t.created, o.table)
		}
	case !sameColumns(columns, o.table.columns):
		err = errors.New("its columns changed while the script ran\n  fix: run the script again")
	}
	return err
}

// empty removes the rows that an output replaces, unless that would reach other tables.
func (t *transaction) empty(o *Output) error {
	if !o.Replace || !t.session.createCommits && slices.Contains(t.created, o.table) {
		return nil
	}
	children, err := collect(t.ctx, t.session, (*tableName).fields, t.session.cascades, o.table.schema, o.table.name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if !slices.ContainsFunc(t.outputs, func(other *Output) bool { return other.Replace && other.table.tableName == child }) {
			return blame("replacing the rows of %s would also change the table %s, through the ON DELETE of its foreign key", o.table.shown, diag.Quote(child.name)).
				WithFix(`replace that table too, in a later OUTPUT, or use mode: "append"`)
		}
	}
	return t.dialect.clear(t.ctx, t.session, o.table)
}

func (t *transaction) fill(o *Output) error {
	if o.staging != nil {
		return t.session.move(t.ctx, o)
	}
	err := o.method.send(t.ctx, t.session, o.rows)
	if err == nil && o.trial != nil {
		_, err = t.session.count(t.ctx, o.trial) // which fails once the driver's run has ended
	}
	return err
}

// Commit implements format.Participant.
func (t *transaction) Commit(ctx context.Context) error {
	err := t.session.exec(ctx, t.session.commit)
	if err == nil {
		t.created = nil
		return nil
	}
	explained := t.explain("commit to "+t.String(), err)
	if _, refused := t.dialect.complaint(err); refused || !t.OnServer() {
		return explained
	}
	return fmt.Errorf("%v; %w", explained, format.ErrInDoubt)
}

// Appends implements format.Appender.
func (t *transaction) Appends() bool {
	return slices.ContainsFunc(t.outputs, func(o *Output) bool { return !o.Replace })
}

// Close implements format.Participant.
func (t *transaction) Close() {
	t.cancel()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.loaded != nil {
		_ = t.loaded() // the run has its own account of the failure
	}
	for _, rows := range t.spools {
		rows.SpillFile.Close()
	}
	if t.session != nil {
		t.session.close()
	}
	if !t.dialect.traits().createCommits {
		t.created = nil
	}
	if t.created != nil || t.stagings != nil {
		t.tidy()
	}
}

// tidy removes staging tables, and the new tables that the rollback has left empty, as far as it can.
func (t *transaction) tidy() {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), patience)
	defer cancel()
	s, err := t.open(ctx, true)
	if err != nil {
		return
	}
	defer s.close()
	if t.stagings != nil {
		s.dropAllStaging(ctx, t.stagings)
	}
	for _, table := range t.created {
		_ = dropIfEmpty(ctx, s, table) // an empty table does no harm, and the next run uses it
	}
}
