// Calls the server's REST API.

/** Who is signed in, and what the server allows. */
export const session = {};

const roles = ['reader', 'submitter', 'admin'];

/** Whether the session has a role. The server checks too; this only keeps useless controls out of sight. */
export const may = role => roles.indexOf(session.role) >= roles.indexOf(role);

/** Whether the session may cancel a job, or run and change a schedule, that has this owner. */
export const controls = owner => may(owner === session.name ? 'submitter' : 'admin');

let signedOut = () => {};

export function whenSignedOut(listener) {
  signedOut = listener;
}

/** Spells a query, with its question mark, and without the empty values. */
export function search(query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString().replaceAll('%2F', '/');
  return text && `?${text}`;
}

export const url = (path, query) => `/api/v1${path}${search(query)}`;

/** Turns a refusal into an Error that has its status and diagnostics. A proxy's may have no JSON. */
export function refusal(status, body) {
  if (status === 401) signedOut();
  const message = status ? `the server answered with status ${status}` : 'the server cannot be reached; check that it is running';
  return Object.assign(new Error(body?.message ?? message), { status, diagnostics: body?.diagnostics });
}

/** Is fetch, but throws unless the answer is a success. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(error => {
    throw error.name === 'AbortError' ? error : refusal(0);
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export async function call(method, path, body) {
  const response = await request(url(path), { method, body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } });
  return response.status === 204 ? null : response.json();
}

export const get = async (path, query, signal) => (await request(url(path, query), { signal })).json();

/** Gets every page of a list. */
export async function getAll(path, query, signal) {
  const items = [];
  let cursor;
  do {
    const page = await get(path, { ...query, limit: 1000, cursor }, signal);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/**
 * Follows a stream of events until its end or the signal. A browser keeps only
 * six connections to a server, so a hidden tab gives its own up, and starts
 * afresh when it is seen again.
 */
export function follow(path, signal, handlers) {
  let source, retry, ended = false;
  function connect() {
    source?.close();
    clearTimeout(retry);
    if (ended || signal.aborted || document.hidden) return;
    source = new EventSource(url(path));
    for (const [name, handle] of Object.entries(handlers)) source.addEventListener(name, event => handle(event.data && JSON.parse(event.data)));
    source.addEventListener('end', () => { ended = true; source.close(); });
    source.onerror = () => {
      if (source.readyState !== EventSource.CLOSED) return; // the browser tries again by itself
      get('/session').catch(() => {}); // notices if the session has ended
      retry = setTimeout(connect, 3000);
    };
  }
  document.addEventListener('visibilitychange', connect, { signal });
  signal.addEventListener('abort', connect);
  connect();
}

/** Calls refresh, once a second at most, when some job may have changed. */
export function whenJobsChange(signal, refresh) {
  let due = false;
  function changed() {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      if (!signal.aborted) refresh();
    }, 1000);
  }
  follow('/events', signal, { open: changed, job: changed });
}
