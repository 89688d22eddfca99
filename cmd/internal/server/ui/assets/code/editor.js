// A code editor: a transparent textarea over its highlighted lines. Typing,
// undo, search and input methods are thus the browser's own.
import { h } from '../lib/dom.js';
import { lineElement, tokenize } from './highlight.js';

const indent = '    ';

export class CodeEditor {
  #input = h('textarea', { name: 'script', 'aria-label': 'Script', spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off', wrap: 'off' });
  #lines = h('div.lines', { 'aria-hidden': 'true' });
  #painted = [];
  #diagnostics = [];
  #tabLeaves = false;
  element = h('div.code.editing', h('div.sheet', this.#lines, this.#input));

  constructor(text, placeholder) {
    Object.assign(this.#input, { placeholder, onkeydown: event => this.#press(event), oninput: () => this.mark([]) });
    this.#input.onscroll = () => this.#input.scrollTo(0, 0); // the frame scrolls, so that both layers do
    this.text = text;
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#input.setSelectionRange(0, 0);
    this.mark([]);
  }

  /** Shows diagnostics on their lines, until the next change. */
  mark(diagnostics) {
    this.#diagnostics = diagnostics;
    this.#paint();
  }

  /** Puts the caret where a diagnostic points. */
  goTo({ line, column }) {
    const lines = this.text.split('\n').slice(0, line);
    lines.push([...lines.pop()].slice(0, column - 1).join(''));
    const at = lines.join('\n').length;
    this.#input.focus({ preventScroll: true });
    this.#input.setSelectionRange(at, at);
    this.#lines.children[line - 1]?.scrollIntoView({ block: 'center' });
  }

  // Only the lines between the first and the last that changed are made again.
  #paint() {
    const byLine = Map.groupBy(this.#diagnostics, d => d.line);
    const lines = tokenize(this.text).map((tokens, i) => [tokens, byLine.get(i + 1)]);
    const old = this.#painted, keys = this.#painted = lines.map(line => JSON.stringify(line));
    const most = Math.min(old.length, keys.length), elements = [...this.#lines.children];
    let head = 0, tail = 0;
    while (head < most && old[head] === keys[head]) head++;
    while (head + tail < most && old.at(-1 - tail) === keys.at(-1 - tail)) tail++;
    for (const stale of elements.slice(head, old.length - tail)) stale.remove();
    for (const [tokens, diagnostics] of lines.slice(head, lines.length - tail)) {
      const line = lineElement(tokens, diagnostics);
      if (diagnostics) line.append(h('span.aside', diagnostics[0].message));
      this.#lines.insertBefore(line, elements[old.length - tail] ?? null);
    }
  }

  #press(event) {
    const tabLeaves = this.#tabLeaves;
    if (event.key !== 'Shift') this.#tabLeaves = event.key === 'Escape';
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const { value, selectionStart: from, selectionEnd: to } = this.#input;
    const start = value.slice(0, from).lastIndexOf('\n') + 1;
    if (event.key === 'Enter') type(`\n${value.slice(start, from).match(/^[ \t]*/)[0]}`);
    else if (event.key !== 'Tab' || tabLeaves) return;
    else if (from === to && !event.shiftKey) type(indent);
    else this.#shift(start, to, event.shiftKey);
    event.preventDefault();
  }

  #shift(start, end, back) {
    const before = this.text.slice(start, end);
    const after = back ? before.replace(/^(?: {1,4}|\t)/gm, '') : before.replace(/^(?=.)/gm, indent);
    if (after === before) return;
    this.#input.setSelectionRange(start, end);
    type(after);
    this.#input.setSelectionRange(start, start + after.length);
  }
}

// No newer call changes a textarea and keeps its undo history.
const type = text => document.execCommand('insertText', false, text);
