// Code to read, and diagnostics.
import { h } from '../lib/dom.js';
import { sentence } from '../lib/format.js';
import { notice } from '../lib/widgets.js';
import { lineElement, tokenize } from './highlight.js';

/** A diagnostic. If goTo is given, its place in the script is a button. */
export function diagnosticNotice(d, goTo) {
  const place = d.line && goTo && h('button.link', { type: 'button', onclick: () => goTo(d) }, `${d.file}, line ${d.line}`);
  const data = d.dataFile && h('span', d.dataFile, d.dataLine && `, line ${d.dataLine}`);
  return notice(d.warning ? 'warning' : 'failed', h('strong', d.message), // it may start with a name, whose letter case matters
    d.fix && h('p', sentence(d.fix)), (place || data) && h('p.places', place, data));
}

/** Numbered lines, with each diagnostic under its own. */
export function listing(text, diagnostics = []) {
  const byLine = Map.groupBy(diagnostics, d => d.line);
  return h('div.code', { tabindex: 0 }, h('div.lines', tokenize(text.trimEnd()).map((tokens, i) => [
    lineElement(tokens, byLine.get(i + 1)),
    byLine.get(i + 1)?.map(d => h('div.remark', { 'data-line': d.line, 'data-file': d.file }, diagnosticNotice(d))),
  ])));
}

/** The script and the code-behind of a submission. */
export function sources({ script, scriptName = 'script.usql', codeBehind = [] }, diagnostics = []) {
  return [{ name: scriptName, text: script }, ...codeBehind].map(({ name, text }) =>
    [h('div.file-name', name), listing(text, diagnostics.filter(d => d.file === name))]);
}
