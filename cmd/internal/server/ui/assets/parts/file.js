// One file: its preview, and what can be done with it.
import { listing } from '../code/listing.js';
import { call, get, may, request, url } from '../lib/api.js';
import { ask, openDialog } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { bytes, count, dateTime } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { button, card, copyButton, empty, field, later, problem, select, tabs } from '../lib/widgets.js';
import { openInEditor } from './draft.js';

const textBytes = 64 << 10;

export const isImage = name => /\.(svg|png|jpe?g|gif|webp)$/i.test(name);
const isScript = name => /\.usql$/i.test(name);
const isProse = name => /\.(usql|cs|py|r|md|html?|toml|log)$/i.test(name);

export const downloadAddress = path => url('/files/content', { path });

export const fileActions = file => [
  h('a.button.primary', { href: downloadAddress(file.path), download: true }, icon('download'), 'Download'),
  may('submitter') && button('Share a link', () => share(file), { icon: 'link' }),
  may('submitter') && isScript(file.name) && button('Open in editor', async () =>
    openInEditor({ scriptName: file.name, script: await (await request(downloadAddress(file.path))).text() }), { icon: 'editor' }),
];

function share({ path }) {
  const lives = [[3600, '1 hour'], [86400, '1 day'], [7 * 86400, '7 days'], [30 * 86400, '30 days']];
  ask('Share a link', [
    h('p', 'Anyone who has the link and can reach this server can download ', h('strong', path), ', with no token.'),
    field('Expires after', select({ name: 'seconds', autofocus: true }, lives, 86400), 'It ends sooner if the file changes or your token is revoked.'),
  ], 'Make the link', async ({ seconds }) => {
    const link = await call('POST', '/links', { path, seconds: Number(seconds) });
    const address = new URL(link.url, location).href;
    openDialog('Your link', h('div.stack', h('code.secret', address), h('p.muted', `It works until ${dateTime(link.expires)}.`), h('div.actions.end', copyButton(address))));
  });
}

export function fileView(file) {
  if (file.size === 0) return card(null, empty('file', 'This file is empty', 'It has no bytes to show.'));
  if (isImage(file.name)) return card(null, imageView(file));
  if (isProse(file.name)) return card(null, later(textView(file)));
  const text = { name: 'text', label: 'Text', content: () => later(textView(file)) };
  return later(get('/files/preview', { path: file.path }).then(preview => tabs([
    preview.report ? { name: 'model', label: 'Model', content: h('pre.text', preview.report) } : { name: 'rows', label: 'Table', content: rowsView(preview) },
    { name: 'statement', label: preview.report ? 'PROCESS' : 'EXTRACT', content: statementView(preview) },
    text,
  ]), error => [problem(error), error.status === 422 && tabs([text])]));
}

// In an img element, an SVG file can neither run script nor load anything.
function imageView({ path, name }) {
  const onerror = ({ target }) => target.parentNode.replaceWith(empty('image', 'This image cannot be shown', 'It is damaged, or is not what its name says.'));
  return h('div.picture', h('img', { src: url('/files/image', { path }), alt: name, onerror }));
}

function rowsView({ columns, rows, more, error }) {
  const cell = (value, i) => h('td', { class: [columns[i].numeric && 'number', value === null && 'null'], title: value?.length > 40 && value }, value ?? 'null');
  return [
    error && h('div.padded', problem({ message: error.message, diagnostics: [error] })),
    h('div.scroll.grid', { tabindex: 0 }, h('table',
      h('thead', h('tr', h('th.index'), columns.map(column => h('th', { scope: 'col', class: column.numeric && 'number' }, column.name, h('small', column.type))), h('th.rest'))),
      h('tbody', rows.map((row, i) => h('tr', h('td.index', i + 1), row.map(cell), h('td.rest')))))),
    h('p.foot', `${more ? 'The first ' : ''}${count(rows.length, 'row')}, ${count(columns.length, 'column')}`),
  ];
}

function statementView({ statement, report }) {
  const script = report ? statement : `${statement}\nOUTPUT @rows\nTO "/Output/result.csv"\nUSING Outputters.Csv(outputHeader: true);\n`;
  return [listing(statement), h('div.foot.actions', copyButton(statement), may('submitter') && button('Start a script', () => openInEditor({ script }), { icon: 'editor' }))];
}

async function textView({ path, name, size }) {
  const text = await (await request(downloadAddress(path), { headers: { Range: `bytes=0-${textBytes - 1}` } })).text();
  if (text.includes('\0')) return empty('file', 'This file is not UTF-8 text', 'Download it to see it as it is.');
  return [isScript(name) ? listing(text) : h('pre.text', { tabindex: 0 }, text), size > textBytes && h('p.foot', `The first ${bytes(textBytes)} of ${bytes(size)}`)];
}
