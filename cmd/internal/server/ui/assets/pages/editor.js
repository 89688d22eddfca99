// Writing, checking and submitting a script.
import { diagnosticNotice } from '../code/listing.js';
import { JobGraph } from '../graph/graph.js';
import { call } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { go, href } from '../lib/router.js';
import { button, card, complain, heading, linkButton, notice, problem } from '../lib/widgets.js';
import { loadDraft, mayReplaceDraft, saveDraft } from '../parts/draft.js';
import { SubmissionForm } from '../parts/submission.js';

export function editorPage({ signal }) {
  const form = new SubmissionForm(loadDraft());
  const outcome = h('div.stack.outcome', { 'aria-live': 'polite' });

  function report(diagnostics = [], ...content) {
    form.mark(diagnostics);
    fill(outcome, diagnostics.map(d => diagnosticNotice(d, () => form.has(d) && form.editor.goTo(d))), content);
    outcome.firstChild?.scrollIntoView({ block: 'nearest' });
  }
  const refused = error => error.diagnostics ? report(error.diagnostics) : report([], problem(error));
  const check = button('Check', () => call('POST', '/check', form.read()).then(
    result => report(result.diagnostics, result.ok && plan(result)), refused), { icon: 'check', title: 'Ctrl+Shift+Enter' });
  const submit = button('Submit', () => call('POST', '/jobs', form.read()).then(job => {
    saveDraft(form.read(), false);
    go(['jobs', job.id]);
  }, refused), { icon: 'play', kind: 'primary', title: 'Ctrl+Enter' });

  const picker = h('input', { type: 'file', multiple: true, hidden: true, accept: '.usql,.cs,.py,.r,.txt', onchange: () => open(form, picker).then(() => report(), complain) });
  addEventListener('keydown', event => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    (event.shiftKey ? check : submit).click();
  }, { signal });
  return [
    heading('Editor', {
      actions: [picker, button('Open', () => picker.click(), { icon: 'data', title: 'Open a script, with any code-behind' }),
        linkButton('Schedule', href('new-schedule', { from: 'editor' }), { icon: 'schedules' }), check, submit],
    }),
    h('div.columns', { oninput: () => saveDraft(form.read(), true) }, h('div.stack', form.scriptCard, outcome), h('div.stack', form.sideCards)),
  ];
}

function plan({ stages }) {
  const compiles = notice('succeeded', h('strong', 'The script compiles'), stages && ` into ${count(stages.length, 'stage')}.`);
  if (!stages) return compiles;
  const graph = new JobGraph({ planned: true });
  graph.show({ stages });
  return [compiles, card(null, graph.element)];
}

// Code-behind that comes without a script joins the one in the editor.
async function open(form, picker) {
  const files = await Promise.all([...picker.files].map(async file => ({ name: file.name, text: await file.text() })));
  picker.value = '';
  const { code = [], scripts: [script] = [] } = Object.groupBy(files, file => /\.(cs|py|r)$/i.test(file.name) ? 'code' : 'scripts');
  if (script && !await mayReplaceDraft()) return;
  const submission = script ? { script: script.text, scriptName: script.name } : form.read();
  const kept = submission.codeBehind?.filter(old => !code.some(file => file.name === old.name)) ?? [];
  form.load({ ...submission, codeBehind: [...kept, ...code] });
  saveDraft(form.read(), !script);
}
