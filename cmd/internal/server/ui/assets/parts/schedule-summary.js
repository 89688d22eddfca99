// What the list of schedules and a schedule's page both show and do.
import { call } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { dateTime } from '../lib/format.js';
import { href } from '../lib/router.js';
import { badge, button, field, toast } from '../lib/widgets.js';
import { jobBadge } from './job-summary.js';

export const overlapRules = [['wait', 'Wait for it to end'], ['skip', 'Skip this run'], ['allow', 'Run both']];
export const missedRules = [['auto', 'Run all if {time} is used, else the latest'], ['latest', 'Run the latest'], ['all', 'Run them all'], ['none', 'Run none']];

export const schedulePath = name => `/schedules/${encodeURIComponent(name)}`;

export const scheduleBadge = ({ paused }) => paused ? badge('pause', 'Paused') : badge('succeeded', 'Active');

export function triggers({ cron, timeZone, files, after }) {
  if (!cron && !files && !after) return h('span.muted', 'Only when asked');
  return [
    cron && h('div', h('code', cron), ' ', h('span.muted', timeZone || 'UTC')),
    files && h('div', h('span.muted', 'Files '), h('code', files)),
    after && h('div', h('span.muted', 'After '), after.map((name, i) => [i > 0 && ', ', h('a', { href: href(['schedules', name]) }, name)])),
  ];
}

export const runBadge = run => run.job ? jobBadge(run.job) : run.skipped ? badge('cancelled', 'Skipped') : badge('queued', 'Waiting');

/** A mark for each recent run, the newest last. */
export const recentRuns = runs => h('span.history', runs.toReversed().map(run => {
  const title = `${dateTime(run.time)}: ${runBadge(run).textContent}`;
  return run.job ? h('a', { class: run.job.state, href: href(['jobs', run.job.id]), title, 'aria-label': title }) : h('span', { title });
}));

export function scheduleButtons({ name, paused, files }, refresh, bare) {
  async function run(request) {
    const { skipped, job } = await call('POST', `${schedulePath(name)}/run`, request);
    toast(skipped ? `Skipped: ${skipped}` : job ? `Started ${name}` : `${name} waits for its previous run`, skipped && 'warning');
    await refresh();
  }
  async function toggle() {
    await call('POST', `${schedulePath(name)}/${paused ? 'resume' : 'pause'}`);
    await refresh();
  }
  const askForFile = () => ask(`Run ${name}`, field('File', h('input', { name: 'file', placeholder: files, autofocus: true }), 'What {file} stands for in this run.'), 'Run now', run);
  return [
    button('Run now', files ? askForFile : () => run({}), { icon: 'play', bare }),
    button(paused ? 'Resume' : 'Pause', toggle, { icon: paused ? 'again' : 'pause', bare }),
  ];
}
