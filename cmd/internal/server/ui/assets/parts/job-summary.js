// A job's state, its timeline and its figures.
import { h } from '../lib/dom.js';
import { bytes, compact, count, dateTime, duration, elapsed, number, timeOfDay, when } from '../lib/format.js';
import { badge } from '../lib/widgets.js';

export const hasEnded = job => job.state !== 'queued' && job.state !== 'running';

export function jobBadge(job) {
  if (job.cancelling && !hasEnded(job)) return badge(job.state, job.stream ? 'Stopping' : 'Cancelling');
  if (job.stream?.restart) return badge(job.state, 'Restarting');
  return job.stream && job.state === 'cancelled' ? badge(job.state, 'Stopped') : badge(job.state);
}

/** A watermark is spelled as the data has it, in no time zone. */
const watermark = stream => stream.watermark.slice(0, 19).split('T');

/** What a list says of a stream, or of a job on a cluster. */
export function kindNote({ stream, cluster }) {
  if (!stream) return cluster && `On the cluster ${cluster}`;
  return `Stream ${stream.checkpoint}${stream.watermark ? `, watermark ${watermark(stream).join(' ')}, lag ${duration(stream.lagSeconds ?? 0)}` : ''}`;
}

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

function streamFigures({ stream, ...job }) {
  const [day, time] = stream.watermark ? watermark(stream) : ['none yet', '–'], last = stream.lastBatch;
  return h('dl.figures',
    figure('Watermark', time, day),
    figure('Lag', stream.watermark ? duration(stream.lagSeconds ?? 0) : '–', count(stream.openWindows, 'open window')),
    figure('Late rows', compact(stream.lateRows), last && `${number(last.lateRows)} in the last batch`),
    figure('Last batch', last ? number(last.number) : '–', last ? when(last.committed) : 'none yet'),
    figure('Its rows', last ? compact(last.read.rows) : '–', last && `${compact(last.writtenRows)} written, in ${duration(last.seconds)}`),
    figure('Run time', runTime(job), stream.restart ? `restarts at ${timeOfDay(stream.restart)}` : count(Math.max(0, job.attempts - 1), 'restart')));
}

export function figures(job) {
  if (job.stream) return streamFigures(job);
  const amount = ({ rows, files }) => `${compact(rows)} ${rows === 1 ? 'row' : 'rows'}, ${count(files, 'file')}`;
  return h('dl.figures',
    figure('Run time', runTime(job), job.attempts > 1 ? `attempt ${job.attempts}` : `${job.priority} priority`),
    figure('CPU time', duration(job.cpuSeconds), job.cluster ? 'on the server alone' : job.limits.threads && `on ${count(job.limits.threads, 'thread')}`),
    job.cluster ? figure('Cluster', job.cluster, 'Apache Spark') : figure('Efficiency', `${Math.round(100 * job.efficiency)}%`, 'of its threads’ time'),
    figure('Read', bytes(job.read.bytes), amount(job.read), job.state === 'running' && job.inputBytes ? job.read.bytes / job.inputBytes : null),
    figure('Written', bytes(job.written.bytes), amount(job.written)),
    figure('Peak memory', job.peakMemory ? bytes(job.peakMemory) : '–', job.spilledBytes ? `${bytes(job.spilledBytes)} spilled` : 'nothing spilled'));
}
