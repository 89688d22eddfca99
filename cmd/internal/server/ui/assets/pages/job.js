// One job, live: its timeline, figures, graph, script and log.
import { diagnosticNotice, sources } from '../code/listing.js';
import { JobGraph } from '../graph/graph.js';
import { stageTable } from '../graph/nodes.js';
import { call, controls, follow, get, may } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { every, h, patch } from '../lib/dom.js';
import { bytes, dateTime, duration, sentence, timeOfDay, when } from '../lib/format.js';
import { go, href, remember } from '../lib/router.js';
import { button, card, crumbs, empty, facts, heading, notice, tabs } from '../lib/widgets.js';
import { openInEditor } from '../parts/draft.js';
import { figures, hasEnded, jobBadge, timeline } from '../parts/job-summary.js';
import { outputTable } from '../parts/outputs.js';

const shownWarnings = 3;
const mostLogLines = 20000; // a stream's never end

export async function jobPage({ name: id, query, signal }) {
  const path = `/jobs/${encodeURIComponent(id)}`;
  let [job, submission] = await Promise.all([get(path, {}, signal), get(`${path}/script`, {}, signal)]);
  const graph = new JobGraph(), log = logView();
  const [head, notices, summary] = [h('div'), h('div.stack'), card()];
  const [noGraph, stages, outputs, script, details] = Array.from({ length: 5 }, () => h('div'));
  const panels = tabs([
    { name: 'graph', label: 'Graph', content: [noGraph, graph.element] },
    { name: 'stages', label: 'Stages', content: stages },
    { name: 'outputs', label: 'Outputs', content: outputs },
    { name: 'script', label: 'Script', content: script },
    { name: 'log', label: 'Log', content: log.element },
    { name: 'details', label: 'Details', content: details },
  ], query.tab ?? (job.state === 'failed' && job.diagnostics?.at(-1).line ? 'script' : 'graph'), tab => remember({ tab }));

  function goTo({ file, line }) {
    panels.show('script');
    [...script.querySelectorAll('.remark')].find(({ dataset }) => dataset.file === file && dataset.line === String(line))?.scrollIntoView({ block: 'center' });
  }
  let marked;
  function draw() {
    patch(head, jobHeading(job, submission, path));
    patch(notices, jobNotices(job, goTo));
    patch(summary, timeline(job), figures(job));
    graph.element.hidden = !job.stages;
    graph.show(job);
    patch(noGraph, !job.stages && noStages(job));
    patch(stages, job.stages ? stageTable(job.stages) : noStages(job));
    patch(outputs, job.outputs ? outputTable(job.outputs) : empty('file', 'No outputs', job.stream ? 'Those of the latest batch show here.' : hasEnded(job) ? 'This job wrote no file or table.' : 'They appear together, when the job succeeds.'));
    patch(details, jobFacts(job));
    if (marked !== (marked = JSON.stringify(job.diagnostics ?? []))) patch(script, sources(submission, job.diagnostics));
  }
  draw();
  follow(`${path}/events`, signal, { log: log.add, job: changed => { job = changed; draw(); } });
  every(1000, signal, () => hasEnded(job) || patch(summary, timeline(job), figures(job)));
  return [head, notices, summary, panels];
}

function jobHeading(job, submission, path) {
  const noun = job.stream ? 'stream' : 'job', [stop, again] = job.stream ? ['Stop', 'Start again'] : ['Cancel', 'Rerun'];
  const cancel = () => ask(`${stop} this ${noun}?`, h('p', h('strong', job.name), ' will stop, and what it has not committed is dropped.'),
    `Stop the ${noun}`, () => call('POST', `${path}/cancel`), 'danger');
  const rerun = async () => go(['jobs', (await call('POST', `${path}/rerun`)).id]);
  return heading(job.name, {
    above: crumbs(['Jobs', href('jobs')]),
    beside: jobBadge(job),
    below: ['Queued ', when(job.queued), ' by ', job.schedule ? ['the schedule ', h('a', { href: href(['schedules', job.schedule]) }, job.schedule)] : job.submitter],
    actions: may('submitter') && [
      button('Open in editor', () => openInEditor(submission), { icon: 'editor' }),
      hasEnded(job) ? (!job.schedule || controls(job.submitter)) && button(again, rerun, { icon: 'again' })
        : controls(job.submitter) && !job.cancelling && button(stop, cancel, { icon: 'stop' }),
    ],
  });
}

function jobNotices({ diagnostics = [], error, state }, goTo) {
  const errors = diagnostics.filter(d => !d.warning), warnings = diagnostics.filter(d => d.warning);
  return [
    !errors.length && error && state !== 'succeeded' && notice(state === 'failed' ? 'failed' : 'warning', h('strong', sentence(error))),
    [...errors, ...warnings.slice(0, shownWarnings)].map(d => diagnosticNotice(d, goTo)),
    warnings.length > shownWarnings && h('p.muted', `The log has ${warnings.length - shownWarnings} more of its warnings.`),
  ];
}

function noStages(job) {
  if (job.stream) return empty('jobs', 'No batch has run since it started', 'The graph is that of the latest batch.');
  if (job.state === 'queued') return empty('queued', 'Waiting for its turn', 'The graph appears when the job has compiled.');
  return hasEnded(job) ? empty('jobs', 'No stages', 'This job moved no rows.') : empty('running', 'Compiling', 'The graph appears in a moment.');
}

const jobFacts = job => facts(
  ['Id', h('code', job.id)],
  ['Kind', job.kind],
  ['Cluster', job.cluster],
  ['Checkpoint', job.stream?.checkpoint],
  ['Submitter', job.submitter],
  ['Queued', dateTime(job.queued)],
  ['Ended', job.ended && dateTime(job.ended)],
  ['Attempts', String(job.attempts)],
  ['Fault', job.fault],
  ['Server', job.server],
  ['Memory limit', job.limits.memoryBytes && bytes(job.limits.memoryBytes)],
  ['Time limit', job.limits.seconds && duration(job.limits.seconds)],
  ['Rerun of', job.rerunOf && h('a', { href: href(['jobs', job.rerunOf]) }, job.rerunOf)],
  ...Object.entries(job.parameters ?? {}).map(([name, value]) => [`@${name}`, h('code', value)]));

// The log is laid out from its end, so that it follows new lines until the user scrolls up.
function logView() {
  const lines = h('div', empty('file', 'The log is empty', 'Warnings and what user code prints show here.'));
  let last = 0;
  function add({ number, time, text }) {
    if (number <= last) return; // a stream that starts afresh repeats its lines
    if (!last) lines.replaceChildren();
    last = number;
    lines.append(h('div.entry', h('time', { title: dateTime(time) }, timeOfDay(time)), h('span', text)));
    if (lines.childElementCount > mostLogLines) lines.firstChild.remove();
  }
  return { element: h('div.log', { tabindex: 0, role: 'log' }, lines), add };
}
