// The form of a submission, which the editor and a schedule share: script, parameters and settings.
import { CodeEditor } from '../code/editor.js';
import { tokenize } from '../code/highlight.js';
import { session } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { bytes, duration, sentence } from '../lib/format.js';
import { button, card, field, select } from '../lib/widgets.js';
import { modeFields, readMode } from './run-mode.js';

const placeholder = `// Write or paste a script, or open a file.
// The preview of a file in Data writes its EXTRACT for you.`;

const MiB = 1 << 20;

/** Maps the name of each DECLARE EXTERNAL to the text of its default. */
function externals(script) {
  const code = tokenize(script).map(line => line.filter(([kind]) => kind !== 'comment').map(([, text]) => text).join('')).join('\n');
  return new Map([...code.matchAll(/\bDECLARE\s+EXTERNAL\s+@([\p{L}\p{N}_]+)[^=;]{0,200}=\s*([^;]{0,200})/gu)].map(([, name, value]) => [name, value.replace(/^"(.*)"$/, '$1')]));
}

export class SubmissionForm {
  #original;
  #values;
  #declared;
  #parameterHint;
  #mayStream;
  #parameters = h('div.padded.stack');
  #settings = h('div.padded.stack');
  #files = h('div.file-name');
  editor = new CodeEditor('', placeholder);
  scriptCard = card(null, this.#files, this.editor.element);
  sideCards = [card('Parameters', this.#parameters), card('Settings', this.#settings)];

  constructor(submission, parameterHint = 'Leave one empty to keep its default.', mayStream = true) {
    this.#mayStream = mayStream;
    this.#parameterHint = parameterHint;
    this.editor.element.addEventListener('input', () => this.#showParameters());
    this.load(submission);
  }

  load(submission) {
    this.#original = { ...submission };
    this.#values = new Map(Object.entries(submission.parameters ?? {}));
    this.#declared = undefined;
    this.editor.text = submission.script;
    this.#showFiles();
    this.#showParameters();
    fill(this.#settings, settingFields(submission), modeFields(submission, this.#mayStream));
  }

  /** The submission. It keeps whatever the form has no field for. */
  read() {
    const value = name => this.#settings.querySelector(`[name=${name}]`).value;
    return {
      ...this.#original,
      ...readMode(value, this.#original),
      script: this.editor.text,
      name: value('job').trim(),
      priority: value('priority'),
      parameters: Object.fromEntries([...this.#values].filter(([name]) => this.#declared.has(name))),
      limits: { memoryBytes: Math.round(value('memory') * MiB), threads: Number(value('threads')), seconds: value('mode') === 'stream' ? 0 : value('minutes') * 60 },
    };
  }

  /** Marks those of some diagnostics that are about the script. */
  mark(diagnostics) {
    this.editor.mark(diagnostics.filter(d => this.has(d)));
  }

  has(diagnostic) {
    return diagnostic.file === (this.#original.scriptName ?? 'script.usql');
  }

  #showFiles() {
    const { scriptName = 'script.usql', codeBehind = [] } = this.#original;
    const detach = file => {
      this.#original.codeBehind = codeBehind.filter(other => other !== file);
      this.#showFiles();
    };
    fill(this.#files, h('span.clip', scriptName),
      codeBehind.map(file => h('span.tag', file.name, button(`Remove ${file.name}`, () => detach(file), { icon: 'close', bare: true }))),
      h('span.keys', h('kbd', 'Esc'), ' then ', h('kbd', 'Tab'), ' leaves the editor'));
  }

  #showParameters() {
    const given = Object.keys(this.#original.parameters ?? {}).map(name => [name, '']); // none may be lost for want of a field
    const declared = new Map([...given, ...externals(this.editor.text)]);
    if (this.#declared && String([...declared]) === String([...this.#declared])) return;
    this.#declared = declared;
    const input = (name, placeholder) => h('input', {
      placeholder, value: this.#values.get(name), 'data-parameter': name, spellcheck: 'false',
      oninput: ({ target }) => target.value ? this.#values.set(name, target.value) : this.#values.delete(name),
    });
    fill(this.#parameters, [...declared].map(([name, byDefault]) => field(h('code', `@${name}`), input(name, byDefault))),
      h('p.hint', declared.size ? this.#parameterHint : ['Each ', h('code', 'DECLARE EXTERNAL'), ' in the script gets a field here.']));
  }
}

function settingFields({ name, priority = 'normal', limits = {} }) {
  const most = session.limits;
  const limit = (name, value, placeholder, step = 'any') => h('input', { name, type: 'number', min: 0, step, value: value || null, placeholder });
  return [
    field('Job name', h('input', { name: 'job', value: name, placeholder: 'The script’s name' })),
    h('div.pair',
      field('Priority', select({ name: 'priority' }, ['urgent', 'high', 'normal', 'low'].map(each => [each, sentence(each)]), priority)),
      field('Threads', limit('threads', limits.threads, most.threads, 1)),
      field('Memory, MiB', limit('memory', limits.memoryBytes / MiB, most.memoryBytes && bytes(most.memoryBytes))),
      field('Time, minutes', limit('minutes', limits.seconds / 60, most.seconds && duration(most.seconds)))),
  ];
}
