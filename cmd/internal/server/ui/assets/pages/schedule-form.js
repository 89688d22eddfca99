// Making a schedule, or changing one.
import { diagnosticNotice } from '../code/listing.js';
import { call, get } from '../lib/api.js';
import { debounce, fill, h } from '../lib/dom.js';
import { dateTime, sentence } from '../lib/format.js';
import { go, href } from '../lib/router.js';
import { card, crumbs, field, heading, linkButton, once, problem, select } from '../lib/widgets.js';
import { loadDraft } from '../parts/draft.js';
import { missedRules, overlapRules, schedulePath } from '../parts/schedule-summary.js';
import { SubmissionForm } from '../parts/submission.js';

const examples = [['*/15 * * * *', 'Every 15 minutes'], ['@hourly', 'Every hour'], ['0 6 * * *', 'Every day at 06:00'], ['0 6 * * 1-5', 'Weekdays at 06:00'], ['@monthly', 'Every month']];

export async function scheduleFormPage({ name, query, signal }) {
  const schedule = name ? await get(schedulePath(name), {}, signal)
    : { job: query.from === 'editor' ? loadDraft() : { script: '' }, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const job = new SubmissionForm(schedule.job, ['A value may use ', h('code', '{time:yyyy-MM-dd}'), ', ', h('code', '{time-1d:yyyy-MM-dd}'), ' and ', h('code', '{file}'), '.'], false);
  const outcome = h('div.stack'), save = h('button.button.primary', 'Save');

  async function store() {
    const values = Object.fromEntries(new FormData(form));
    const request = {
      name: values.name, job: job.read(), cron: values.cron.trim(), timeZone: values.timeZone.trim(), files: values.files.trim(),
      after: values.after.split(/[\s,]+/).filter(Boolean), retries: Number(values.retries), overlap: values.overlap, missed: values.missed, paused: schedule.paused,
    };
    await (name ? call('PUT', schedulePath(name), request) : call('POST', '/schedules', request));
    go(['schedules', request.name]);
  }
  function onsubmit(event) {
    event.preventDefault();
    once(save, store).catch(error => {
      job.mark(error.diagnostics ?? []);
      fill(outcome, error.diagnostics?.map(d => diagnosticNotice(d, () => job.has(d) && job.editor.goTo(d))) ?? problem(error)).scrollIntoView({ block: 'center' });
    });
  }
  const back = name ? href(['schedules', name]) : href('schedules');
  const form = h('form.stack.schedule-form', { onsubmit },
    heading(name ? `Edit ${name}` : 'New schedule', { above: crumbs(['Schedules', href('schedules')]), actions: [linkButton('Cancel', back), save] }),
    outcome,
    card(null, h('div.padded.fields', triggerFields(schedule, signal), ruleFields(schedule))),
    h('div.columns', job.scriptCard, h('div.stack', job.sideCards)));
  return form;
}

function triggerFields(schedule, signal) {
  const next = h('span'), oninput = debounce(showNext, signal);
  const cron = h('input.mono', { name: 'cron', value: schedule.cron, placeholder: '0 6 * * *', list: 'crons', autocomplete: 'off', oninput });
  const zone = h('input', { name: 'timeZone', value: schedule.timeZone, placeholder: 'UTC', list: 'zones', autocomplete: 'off', oninput });
  async function showNext() {
    if (!cron.value.trim()) return fill(next, 'Minute, hour, day, month and weekday. Leave it empty for no set times.');
    const timeZone = zone.value.trim() || 'UTC';
    try {
      const { times } = await get('/cron', { cron: cron.value, timeZone }, signal);
      fill(next, times.slice(0, 3).map((time, i) => h('span.clip', i ? 'then ' : 'Next ', dateTime(time, timeZone))));
    } catch (error) {
      fill(next, h('span.wrong', sentence(error.message)));
    }
  }
  showNext();
  return [
    field('Name', h('input', { name: 'name', value: schedule.name, required: true, readonly: Boolean(schedule.name), autofocus: !schedule.name }), 'Letters, digits, dots, dashes and underscores.'),
    field('At these times (cron)', cron, next),
    field('Time zone', zone),
    field('When files arrive', h('input.mono', { name: 'files', value: schedule.files, placeholder: '/In/*.csv' }), 'Each new or changed file starts a job.'),
    field('After these schedules succeed', h('input', { name: 'after', value: schedule.after?.join(', ') }), 'Names, with commas between them.'),
    h('datalist', { id: 'crons' }, examples.map(([value, label]) => h('option', { value }, label))),
    h('datalist', { id: 'zones' }, Intl.supportedValuesOf('timeZone').map(value => h('option', { value }))),
  ];
}

const ruleFields = schedule => [
  field('If the last run is not over', select({ name: 'overlap' }, overlapRules, schedule.overlap)),
  field('Times missed while no server ran', select({ name: 'missed' }, missedRules, schedule.missed)),
  field('Retries', h('input', { name: 'retries', type: 'number', min: 0, value: schedule.retries ?? 0 }), 'Only for failures of the environment.'),
];
