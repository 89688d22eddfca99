// The list of schedules.
import { controls, get, may, whenJobsChange } from '../lib/api.js';
import { h, patch } from '../lib/dom.js';
import { when } from '../lib/format.js';
import { href } from '../lib/router.js';
import { complain, empty, heading, linkButton, pager, table } from '../lib/widgets.js';
import { recentRuns, scheduleBadge, scheduleButtons, triggers } from '../parts/schedule-summary.js';

export async function schedulesPage({ query: { cursor }, signal }) {
  const list = h('div.card');
  let latest = 0;
  async function load() {
    const turn = ++latest;
    const { items, next } = await get('/schedules', { cursor }, signal);
    if (turn !== latest) return;
    patch(list,
      items.length ? scheduleTable(items, load) : empty('schedules', 'No schedules yet', 'A schedule runs a script at set times, when files arrive, or after other schedules.'),
      pager(cursor, next, cursor => href('schedules', { cursor }), ['First', 'Next']));
  }
  await load();
  whenJobsChange(signal, () => load().catch(complain));
  return [heading('Schedules', { actions: may('submitter') && linkButton('New schedule', href('new-schedule'), { icon: 'plus', kind: 'primary' }) }), list];
}

const scheduleTable = (schedules, refresh) => table(schedules,
  ['State', scheduleBadge],
  ['Name', ({ name }) => h('a.main.clip', { href: href(['schedules', name]) }, name), 'grow'],
  ['Runs', triggers, 'extra'],
  ['Next', schedule => when(schedule.next) ?? '–', 'extra muted'],
  ['Recent', schedule => recentRuns(schedule.recent), 'extra'],
  may('submitter') && ['', schedule => controls(schedule.owner) && scheduleButtons(schedule, refresh, true), 'tools']);
