// The list of jobs, which keeps itself up to date.
import { get, may, whenJobsChange } from '../lib/api.js';
import { debounce, every, h, patch } from '../lib/dom.js';
import { duration, when } from '../lib/format.js';
import { href, remember } from '../lib/router.js';
import { complain, empty, heading, linkButton, pager, select, table } from '../lib/widgets.js';
import { jobBadge, kindNote, runTime } from '../parts/job-summary.js';

const states = [['', 'Any state'], ['queued,running', 'Not ended'], ['queued', 'Queued'], ['running', 'Running'], ['succeeded', 'Succeeded'], ['failed', 'Failed'], ['cancelled', 'Cancelled']];
const kinds = [['', 'Any kind'], ['batch', 'On the server'], ['spark', 'On a cluster'], ['stream', 'Streams']];
const periods = [['', 'Any time'], ['1', 'Last hour'], ['24', 'Last 24 hours'], ['168', 'Last 7 days'], ['720', 'Last 30 days']];

const newJob = () => may('submitter') && linkButton('New job', href('editor'), { icon: 'plus', kind: 'primary' });

export async function jobsPage({ query, signal }) {
  let { cursor, ...filter } = query, page, latest = 0;
  const list = h('div.card');
  const draw = () => patch(list, page.items.length ? jobTable(page.items) : nothing(filter),
    pager(cursor, page.next, cursor => href('jobs', { ...filter, cursor })));

  async function load() {
    const { hours, ...rest } = filter, turn = ++latest;
    const answer = await get('/jobs', { ...rest, since: hours > 0 && new Date(Date.now() - hours * 3600e3).toISOString(), cursor, limit: 50 }, signal);
    if (turn !== latest) return;
    page = answer;
    draw();
  }
  const reload = () => load().catch(complain);
  const filters = filterForm(filter, debounce(() => {
    [filter, cursor] = [Object.fromEntries(new FormData(filters)), ''];
    remember({ ...filter, cursor });
    reload();
  }, signal, 150));

  await load();
  whenJobsChange(signal, reload);
  every(1000, signal, draw);
  return [heading('Jobs', { actions: newJob() }), filters, list];
}

function filterForm(filter, oninput) {
  const text = (name, label) => h('input', { type: 'search', name, value: filter[name], placeholder: label, 'aria-label': label });
  return h('form.filters', { role: 'search', oninput, onsubmit: event => event.preventDefault() },
    text('name', 'Search by name'),
    select({ name: 'state', 'aria-label': 'State' }, states, filter.state),
    select({ name: 'kind', 'aria-label': 'Kind' }, kinds, filter.kind),
    select({ name: 'hours', 'aria-label': 'Queued in' }, periods, filter.hours),
    text('submitter', 'Submitter'), text('schedule', 'Schedule'));
}

function nothing(filter) {
  if (Object.values(filter).some(Boolean)) return empty('search', 'No job matches', 'Try fewer filters.', linkButton('Show all jobs', href('jobs')));
  return empty('jobs', 'No jobs yet', ['Jobs from the editor, from schedules and from ', h('code', 'usql submit'), ' show here as they run.'],
    may('submitter') && linkButton('Write a script', href('editor'), { icon: 'editor' }), linkButton('Look at the data', href('data'), { icon: 'data' }));
}

const jobTable = jobs => table(jobs,
  ['State', jobBadge],
  ['Name', job => [h('a.main.clip', { href: href(['jobs', job.id]) }, job.name), [kindNote(job), job.error].map(note => note && h('span.clip.hint', note))], 'grow'],
  ['Started by', job => job.schedule ? h('a', { href: href(['schedules', job.schedule]) }, job.schedule) : job.submitter, 'extra short'],
  ['Queued', job => when(job.queued), 'muted'],
  ['Run time', runTime, 'number extra'],
  ['CPU time', job => job.cpuSeconds ? duration(job.cpuSeconds) : '–', 'number extra']);
