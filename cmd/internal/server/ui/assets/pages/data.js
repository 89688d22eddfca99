// The data explorer: a folder's list, or a file's preview.
import { call, get, getAll, may } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { debounce, fill, h } from '../lib/dom.js';
import { bytes, when } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { href, remember } from '../lib/router.js';
import { button, complain, crumbs, empty, field, heading, linkButton, pager, problem, table } from '../lib/widgets.js';
import { downloadAddress, fileActions, fileView, isImage } from '../parts/file.js';
import { childPath, uploadTo, uploads } from '../parts/uploads.js';

const address = (path, more) => href('data', { path: path !== '/' && path, ...more });

export async function dataPage({ query, signal }) {
  const [mounts, entry] = await Promise.all([getAll('/mounts', {}, signal), get('/files/info', { path: query.path }, signal).catch(error => ({ error }))]);
  if (entry.error) return [heading(query.path ?? 'Data', { above: crumbs(['Data', address('/')]) }), problem(entry.error)];
  const steps = trail(entry.path, mounts), [title] = steps.pop();
  const above = steps.length > 0 && crumbs(...steps);
  if (entry.folder) return folderView(entry, { title, above, mounts }, query, signal);
  return [heading(title, { above, below: [`${bytes(entry.size)}, changed `, when(entry.modified)], actions: fileActions(entry) }), fileView(entry)];
}

/** The labels and addresses of all the steps from the top to a path. A mount is one step. */
function trail(path, mounts) {
  const steps = [['Data', address('/')]];
  let at = mounts.map(mount => mount.path).find(top => childPath(path, '').toLowerCase().startsWith(childPath(top, '').toLowerCase())) ?? '';
  if (at) steps.push([at, address(at)]);
  for (const name of path.slice(at.length).split('/').filter(Boolean)) steps.push([name, address(at = childPath(at, name))]);
  return steps;
}

async function folderView({ path }, { title, above, mounts }, { cursor, prefix }, signal) {
  const list = h('div.card.drop');
  const picker = h('input', { type: 'file', multiple: true, hidden: true, onchange: () => { uploadTo(path, [...picker.files]); picker.value = ''; } });
  let latest = 0;
  async function load() {
    const turn = ++latest, { items, next } = await get('/files', { path, prefix, cursor, limit: 200 }, signal);
    if (turn === latest) fill(list, items.length ? entryTable(items) : nothing(prefix), pager(cursor, next, cursor => address(path, { prefix, cursor }), ['First', 'Next']));
  }
  const filter = h('input', {
    type: 'search', value: prefix, placeholder: 'Names that start with…', 'aria-label': 'Names that start with',
    oninput: debounce(() => {
      [prefix, cursor] = [filter.value, ''];
      remember({ prefix, cursor });
      load().catch(complain);
    }, signal),
  });
  const newFolder = () => ask('New folder', field('Name', h('input', { name: 'name', required: true, autofocus: true })), 'Make the folder',
    ({ name }) => call('POST', '/folders', { path: childPath(path, name.trim()) }).then(load));

  await load();
  uploads.addEventListener('uploaded', () => load().catch(complain), { signal });
  if (may('submitter')) acceptDrops(list, path, signal);
  return [
    heading(title, { above, actions: may('submitter') && [picker, button('New folder', newFolder, { icon: 'plus' }), button('Upload', () => picker.click(), { icon: 'upload', kind: 'primary' })] }),
    h('div.filters', filter, path === '/' && mounts.map(mount => linkButton(mount.path, address(mount.path), { icon: 'link' }))),
    list,
  ];
}

const nothing = prefix => prefix ? empty('search', 'No name starts so', 'Letter case matters.')
  : empty('data', 'This folder is empty', may('submitter') && 'Drop files here to upload them.');

const entryTable = entries => table(entries,
  ['Name', ({ name, path, folder }) => h('a.main.with-icon', { href: address(path) }, icon(folder ? 'data' : isImage(name) ? 'image' : 'file'), h('span.clip', name)), 'grow'],
  ['Size', entry => !entry.folder && bytes(entry.size), 'number'],
  ['Changed', entry => when(entry.modified), 'muted extra'],
  ['', ({ name, path, folder }) => !folder && h('a.button.bare', { href: downloadAddress(path), download: true, title: 'Download', 'aria-label': `Download ${name}` }, icon('download')), 'tools']);

function acceptDrops(list, folder, signal) {
  const listen = (name, handle) => addEventListener(name, event => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    list.classList.toggle('over', name === 'dragover');
    handle?.(event.dataTransfer);
  }, { signal });
  listen('dragover');
  listen('dragleave');
  listen('drop', ({ items, files }) => {
    if ([...items].some(item => item.webkitGetAsEntry()?.isDirectory)) complain(new Error('a folder cannot be uploaded; make it here, and drop its files'));
    else uploadTo(folder, [...files]);
  });
}
