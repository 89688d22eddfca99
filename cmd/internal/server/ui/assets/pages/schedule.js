// One schedule, and its history.
import { sources } from '../code/listing.js';
import { call, controls, get, whenJobsChange } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { h, patch } from '../lib/dom.js';
import { dateTime, when } from '../lib/format.js';
import { go, href, remember } from '../lib/router.js';
import { button, card, complain, crumbs, empty, facts, heading, linkButton, pager, table, tabs } from '../lib/widgets.js';
import { runTime } from '../parts/job-summary.js';
import { missedRules, overlapRules, runBadge, scheduleBadge, scheduleButtons, schedulePath, triggers } from '../parts/schedule-summary.js';

const causes = { cron: 'The clock', manual: 'Run now', file: 'A file', after: 'Other schedules' };

export async function schedulePage({ name, query: { cursor, tab }, signal }) {
  const path = schedulePath(name);
  const [head, summary, history, script] = [h('div'), card(), h('div'), h('div')];
  let latest = 0;
  async function load() {
    const turn = ++latest;
    const [schedule, runs] = await Promise.all([get(path, {}, signal), get(`${path}/runs`, { cursor, limit: 50 }, signal)]);
    if (turn !== latest) return;
    patch(head, scheduleHeading(schedule, load));
    patch(summary, scheduleFacts(schedule));
    patch(history, runs.items.length ? runTable(runs.items) : empty('schedules', 'It has not run yet', 'Each run shows here, with its job.'),
      pager(cursor, runs.next, cursor => href(['schedules', name], { cursor })));
    patch(script, sources(schedule.job));
  }
  await load();
  whenJobsChange(signal, () => load().catch(complain));
  return [head, summary, tabs([{ name: 'history', label: 'History', content: history }, { name: 'script', label: 'Script', content: script }], tab, tab => remember({ tab }))];
}

function scheduleHeading(schedule, refresh) {
  const { name } = schedule;
  async function remove() {
    const question = h('p', h('strong', name), ' will run no more. Its jobs stay in the list of jobs.');
    if (await ask('Delete this schedule?', question, 'Delete it', () => call('DELETE', schedulePath(name)), 'danger')) go('schedules');
  }
  return heading(name, {
    above: crumbs(['Schedules', href('schedules')]),
    beside: scheduleBadge(schedule),
    below: [`Owned by ${schedule.owner}, and saved `, when(schedule.updated)],
    actions: controls(schedule.owner) && [scheduleButtons(schedule, refresh),
      linkButton('Edit', href(['schedules', name, 'edit']), { icon: 'edit' }), button('Delete', remove, { icon: 'remove' })],
  });
}

const scheduleFacts = schedule => facts(
  ['Runs', triggers(schedule)],
  ['Next', schedule.next && dateTime(schedule.next)],
  ['If the last run is not over', new Map(overlapRules).get(schedule.overlap ?? 'wait')],
  ['Missed times', schedule.cron && new Map(missedRules).get(schedule.missed)],
  ['Cluster', schedule.job.cluster],
  ['Retries', String(schedule.retries ?? 0)],
  ...Object.entries(schedule.job.parameters ?? {}).map(([name, value]) => [`@${name}`, h('code', value)]));

const runTable = runs => table(runs,
  ['State', runBadge],
  ['Scheduled for', run => [
    run.job ? h('a.main.clip', { href: href(['jobs', run.job.id]) }, dateTime(run.time)) : dateTime(run.time),
    h('span.clip.hint', run.skipped ?? run.job?.error),
  ], 'grow'],
  ['Started by', run => run.file ?? causes[run.trigger], 'extra short'],
  ['Run time', run => run.job ? runTime(run.job) : '–', 'number']);
