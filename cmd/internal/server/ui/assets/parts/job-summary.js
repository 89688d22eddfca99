// A job's state, its timeline and its figures.
import { h } from '../lib/dom.js';
import { bytes, compact, count, dateTime, duration, elapsed, timeOfDay } from '../lib/format.js';
import { badge } from '../lib/widgets.js';

export const hasEnded = job => job.state !== 'queued' && job.state !== 'running';

export const jobBadge = job => job.cancelling && !hasEnded(job) ? badge(job.state, 'Cancelling') : badge(job.state);

/** How long its last attempt has run. */
export const runTime = job => job.started && job.state !== 'queued' ? duration(elapsed(job.started, job.ended)) : '–';

/** The phases of the last attempt, each with its start and its length. */
export function timeline(job) {
  const [started, compiled] = job.state === 'queued' ? [] : [job.started, job.compiled];
  const phases = [
    ['Queued', job.queued, started],
    [compiled ? 'Compiled' : 'Compiling', started, compiled],
    ['Running', compiled],
  ].map(([label, from, until = job.ended]) => ({ label, from, seconds: from && elapsed(from, until), state: from && (until ? 'done' : 'running') }));
  const steps = [...phases, { label: 'Ended', from: job.ended, state: job.ended && job.state }];
  return h('ol.timeline', steps.map(({ label, from, seconds, state }) => h('li', { class: state },
    h('span.phase', h('strong', label), seconds != null && h('span', duration(seconds))),
    h('span.muted', { title: from && dateTime(from) }, from ? timeOfDay(from) : '–'))));
}

const meter = share => h('span.meter', h('span', { style: { width: `${Math.min(100, 100 * share)}%` } }));

const figure = (label, value, note, share) => h('div.figure', h('dt', label), h('dd', h('strong', value), h('span.muted', note), share != null && meter(share)));

export function figures(job) {
  const amount = ({ rows, files }) => `${compact(rows)} ${rows === 1 ? 'row' : 'rows'}, ${count(files, 'file')}`;
  return h('dl.figures',
    figure('Run time', runTime(job), job.attempts > 1 ? `attempt ${job.attempts}` : `${job.priority} priority`),
    figure('CPU time', duration(job.cpuSeconds), job.limits.threads && `on ${count(job.limits.threads, 'thread')}`),
    figure('Efficiency', `${Math.round(100 * job.efficiency)}%`, 'of its threads’ time'),
    figure('Read', bytes(job.read.bytes), amount(job.read), job.state === 'running' && job.inputBytes ? job.read.bytes / job.inputBytes : null),
    figure('Written', bytes(job.written.bytes), amount(job.written)),
    figure('Peak memory', job.peakMemory ? bytes(job.peakMemory) : '–', job.spilledBytes ? `${bytes(job.spilledBytes)} spilled` : 'nothing spilled'));
}
