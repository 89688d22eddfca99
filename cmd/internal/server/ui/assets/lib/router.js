// Shows the page that the address's fragment names, so that links and the back button work.
import { may, search } from './api.js';
import { fill, h } from './dom.js';
import { empty, problem } from './widgets.js';

/** The address of a page: href(['jobs', id], {tab: 'log'}). */
export const href = (path, query) => `#/${[path].flat().map(encodeURIComponent).join('/')}${search(query)}`;

export function go(path, query) {
  location.hash = href(path, query);
}

function current() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)(.*)$/);
  return { path, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Puts a change within a page into its address, with no new entry in the history. */
export function remember(changes) {
  const { path, query } = current();
  history.replaceState(null, '', `#/${path}${search({ ...query, ...changes })}`);
}

async function render(route, path, query, signal) {
  const back = h('a.button', { href: '#/jobs' }, 'Go to the jobs');
  if (!route) return empty('search', 'There is no such page', 'Check the address.', back);
  if (!may(route.role)) return empty('tokens', 'This page is not for your role', `It needs a token with the role ${route.role}.`, back);
  try {
    const [, name] = path.match(route.path);
    return await route.page({ name: name && decodeURIComponent(name), query, signal });
  } catch (error) {
    return problem(error);
  }
}

/** A page is a function of {name, query, signal} that gives its content. The signal says that the user has left it. */
export function startRouter(routes, main, entered) {
  let visit;
  async function show() {
    visit?.abort();
    const { signal } = visit = new AbortController();
    const { path, query } = current();
    const route = routes.find(each => each.path.test(path));
    for (const dialog of document.querySelectorAll('dialog')) dialog.close();
    entered(route?.section);
    main.ariaBusy = true;
    const content = await render(route, path, query, signal);
    if (signal.aborted) return;
    fill(main, content).ariaBusy = null;
    document.title = [main.querySelector('h1')?.textContent, 'usql'].filter(Boolean).join(' · ');
    (main.querySelector('[autofocus]') ?? main).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  addEventListener('hashchange', show);
  show();
}
