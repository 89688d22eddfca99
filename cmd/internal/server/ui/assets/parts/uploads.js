// Uploads, one at a time, in a tray that stays while the user looks at other pages.
import { get, refusal, url } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { sentence } from '../lib/format.js';
import { button, toast } from '../lib/widgets.js';

const tray = h('div.uploads');
let queue = Promise.resolve();

/** Gets an "uploaded" event for each file that has arrived. */
export const uploads = new EventTarget();

export const childPath = (folder, name) => `${folder.replace(/\/$/, '')}/${name}`;

// fetch cannot tell how much it has sent.
function send(file, query, bar, signal) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
    request.open('PUT', url('/files/content', query));
    request.upload.onprogress = ({ loaded }) => { bar.value = loaded; };
    request.onloadend = () => request.status === 201 ? resolve() : reject(refusal(request.status, request.response));
    signal.onabort = () => request.abort();
    request.send(file);
  });
}

// The server refuses to replace a file in any case. Asking first saves sending it twice.
async function upload(file, path, bar, signal) {
  const overwrite = await get('/files/info', { path }, signal).then(found => !found.folder, () => false);
  const question = h('p', h('strong', path), ' exists already. Replacing it cannot be undone.');
  if (signal.aborted || overwrite && !await ask('Replace the file?', question, 'Replace it', undefined, 'danger')) return;
  await send(file, { path, overwrite }, bar, signal);
  toast(`Uploaded ${file.name}`);
  uploads.dispatchEvent(new Event('uploaded'));
}

export function uploadTo(folder, files) {
  document.body.append(tray);
  for (const file of files) {
    const stop = new AbortController(), bar = h('progress', { max: file.size || 1, value: 0, 'aria-label': file.name });
    const row = h('div.toast', h('span.clip', file.name), bar, button('Cancel the upload', () => stop.abort(), { icon: 'close', bare: true }));
    stop.signal.addEventListener('abort', () => row.remove());
    tray.append(row);
    queue = queue.then(() => upload(file, childPath(folder, file.name), bar, stop.signal))
      .catch(error => stop.signal.aborted || toast(`${file.name} was not uploaded. ${sentence(error.message)}`, 'failed'))
      .finally(() => row.remove());
  }
}

addEventListener('beforeunload', event => {
  if (tray.firstChild) event.preventDefault();
});
