// Previews, in a drawer, of what a job reads and writes.
import { openDialog } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { bytes, count, number } from '../lib/format.js';
import { go, href } from '../lib/router.js';
import { empty, later, linkButton, table } from '../lib/widgets.js';
import { get } from '../lib/api.js';
import { objectActions, objectView } from './catalog-object.js';
import { fileActions, fileView } from './file.js';

function previewFile(path, report) {
  openDialog(path, later(get('/files/info', { path }).then(file => [
    h('div.actions', fileActions(file), linkButton('Show in Data', href('data', { path }), { icon: 'data' })),
    report && h('pre.card.text', report),
    fileView(file),
  ])), 'drawer');
}

function previewTable(name) {
  openDialog(name, later(get('/catalog/object', { name }).then(object => [
    h('div.actions', objectActions(object), linkButton('Show in Catalog', href('catalog', { name }), { icon: 'catalog' })),
    objectView(object),
  ])), 'drawer');
}

function previewOutput({ path, table, database, rows, report }) {
  if (path) previewFile(path, report);
  else if (table) previewTable(table);
  else openDialog(database, empty('catalog', `${count(rows, 'row')} written`, 'This table is in a SQL database, which the pages do not read.'));
}

export const outputTable = outputs => table(outputs,
  ['Output', output => h('button.link', { type: 'button', onclick: () => previewOutput(output) }, output.path ?? output.table ?? output.database), 'grow'],
  ['Rows', output => number(output.rows), 'number'],
  ['Size', output => output.database ? '–' : bytes(output.bytes), 'number']);

/** Shows what one stage wrote: the output itself, or a list to choose from. */
export function previewOutputs(name, outputs) {
  if (outputs.length === 1) previewOutput(outputs[0]);
  else openDialog(name, h('div.card', outputTable(outputs)), 'drawer');
}

/** Shows a file or a table that a script names. For a file set, it opens the folder in which the pattern starts. */
export function previewInput(name) {
  if (name.includes('{')) go('data', { path: name.replace(/[^/]*\{.*/s, '') });
  else if (name.includes('/')) previewFile(name);
  else previewTable(name);
}
