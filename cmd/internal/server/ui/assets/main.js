// The frame around every page, and the choice between it and signing in.
import { call, may, session, whenSignedOut } from './lib/api.js';
import { h } from './lib/dom.js';
import { icon } from './lib/icons.js';
import { startRouter } from './lib/router.js';
import { button, problem } from './lib/widgets.js';
import { catalogPage } from './pages/catalog.js';
import { dataPage } from './pages/data.js';
import { editorPage } from './pages/editor.js';
import { jobPage } from './pages/job.js';
import { jobsPage } from './pages/jobs.js';
import { schedulePage } from './pages/schedule.js';
import { scheduleFormPage } from './pages/schedule-form.js';
import { schedulesPage } from './pages/schedules.js';
import { signInPage } from './pages/sign-in.js';
import { tokensPage } from './pages/tokens.js';

const routes = [
  { path: /^(?:jobs)?$/, section: 'jobs', page: jobsPage },
  { path: /^jobs\/([^/]+)$/, section: 'jobs', page: jobPage },
  { path: /^editor$/, section: 'editor', page: editorPage, role: 'submitter' },
  { path: /^schedules$/, section: 'schedules', page: schedulesPage },
  { path: /^new-schedule$/, section: 'schedules', page: scheduleFormPage, role: 'submitter' },
  { path: /^schedules\/([^/]+)$/, section: 'schedules', page: schedulePage },
  { path: /^schedules\/([^/]+)\/edit$/, section: 'schedules', page: scheduleFormPage, role: 'submitter' },
  { path: /^data$/, section: 'data', page: dataPage },
  { path: /^catalog$/, section: 'catalog', page: catalogPage },
  { path: /^tokens$/, section: 'tokens', page: tokensPage, role: 'admin' },
];

const sections = [
  ['jobs', 'Jobs'], ['editor', 'Editor', 'submitter'], ['schedules', 'Schedules'],
  ['data', 'Data'], ['catalog', 'Catalog'], ['tokens', 'Tokens', 'admin'],
];

const app = document.getElementById('app');
const theme = document.documentElement.dataset;

function switchTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const chosen = (theme.theme || system) === 'dark' ? 'light' : 'dark';
  localStorage.theme = theme.theme = chosen === system ? '' : chosen;
}

async function signOut() {
  await call('DELETE', '/session');
  sessionStorage.clear(); // the editor's draft
  location.reload();
}

function showFrame(who) {
  Object.assign(session, who);
  const main = h('main', { tabindex: -1 });
  const links = sections.filter(([, , role]) => may(role)).map(([name, label]) =>
    h('a', { href: `#/${name}`, 'data-section': name }, icon(name), h('span', label)));
  app.replaceChildren(
    h('button.skip', { onclick: () => main.focus() }, 'Skip to the page'),
    h('header.top',
      h('a.brand', { href: '#/jobs', title: `usql ${who.version}` }, h('img', { src: '/assets/logo.svg', alt: '' }), 'usql'),
      h('nav', { 'aria-label': 'Sections' }, links),
      h('div.who', h('span.clip', who.name), who.name !== who.role && h('span.tag', who.role)),
      button('Switch between light and dark', switchTheme, { icon: 'theme', bare: true }),
      button('Sign out', signOut, { icon: 'leave', bare: true })),
    main);
  whenSignedOut(() => location.reload());
  startRouter(routes, main, section => {
    for (const link of links) link.ariaCurrent = link.dataset.section === section ? 'page' : null;
  });
}

theme.theme = localStorage.theme ?? '';
call('GET', '/session').then(showFrame, error =>
  app.replaceChildren(error.status === 401 ? signInPage(showFrame) : h('main', problem(error))));
