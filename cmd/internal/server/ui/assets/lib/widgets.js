// The small pieces that all pages are made of.
import { fill, h } from './dom.js';
import { sentence } from './format.js';
import { icon } from './icons.js';

export function toast(message, kind = 'succeeded') {
  const toasts = document.getElementById('toasts');
  const note = h('div.toast', { class: kind }, icon(kind), h('span', message));
  toasts.append(note);
  toasts.togglePopover(false);
  toasts.togglePopover(true); // above any dialog that has opened since
  setTimeout(() => note.remove(), kind === 'failed' ? 10000 : 4000);
}

/** Tells of a failure that has no place of its own in the page. */
export function complain(error) {
  if (error.name !== 'AbortError') toast(sentence(error.message), 'failed');
}

/** Runs work unless the element is at it already. Disabling the element would drop the keyboard's focus. */
export async function once(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = true;
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** A button whose action may take time or fail. A bare one shows only its icon. */
export function button(label, action, { icon: name, kind, bare, title } = {}) {
  const onclick = event => once(event.currentTarget, action).catch(complain);
  return h('button.button', { type: 'button', class: [kind, bare && 'bare'], title: bare ? label : title, 'aria-label': bare && label, onclick },
    name && icon(name), !bare && label);
}

export const linkButton = (label, href, { icon: name, kind } = {}) => h('a.button', { href, class: kind }, name && icon(name), label);

export function copyButton(text, label = 'Copy') {
  return button(label, async () => {
    await navigator.clipboard.writeText(text);
    toast('Copied');
  }, { icon: 'copy' });
}

/** A job's state, or another word in the colour of one. */
export const badge = (state, label = sentence(state)) => h('span.badge', { class: state }, icon(state), label);

export const heading = (title, { above, beside, below, actions } = {}) => h('div.heading',
  h('div.titles', above, h('div.title', h('h1', title), beside), below && h('p.muted', below)),
  h('div.actions', actions));

/** The way back up, from pairs of a label and an address. */
export const crumbs = (...steps) => h('nav.crumbs', { 'aria-label': 'Location' }, steps.map(([label, href]) => h('a', { href }, label)));

export const card = (title, ...content) => h('section.card', title && h('h2.card-title', title), content);

export const empty = (name, title, text, ...actions) =>
  h('div.empty', icon(name), h('h2', title), h('p', text), h('div.actions', actions));

export const notice = (kind, ...content) => h('div.notice', { class: kind, role: kind === 'failed' && 'alert' }, icon(kind), h('div', content));

export function problem(error) {
  const fix = error.diagnostics?.[0]?.fix;
  return notice('failed', h('strong', sentence(error.message)), fix && h('p', sentence(fix)));
}

/** Names and values. A pair with no value is left out. */
export const facts = (...pairs) => h('dl.facts', pairs.filter(pair => pair?.[1]).map(([name, value]) => h('div', h('dt', name), h('dd', value))));

/** A table from columns of [title, cell of an item, classes]. A column of class "extra" is hidden on a narrow screen. */
export function table(items, ...columns) {
  columns = columns.filter(Boolean).map(([title, cell, classes = '']) => ({ title, cell, classes: classes.split(' ') }));
  return h('div.scroll', h('table',
    h('thead', h('tr', columns.map(({ title, classes }) => h('th', { scope: 'col', class: classes }, title)))),
    h('tbody', items.map(item => h('tr', columns.map(({ cell, classes }) => h('td', { class: classes }, cell(item))))))));
}

export const field = (label, control, hint) => h('label.field', h('span.label', label), control, hint && h('span.hint', hint));

/** A menu from pairs of a value and a label. */
export const select = (attributes, options, chosen) =>
  h('select', attributes, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

/** Tabs from {name, label, content}. The content may be a function, which is called when it is first shown. The element has show(name). */
export function tabs(list, chosen, changed = () => {}) {
  list = list.filter(Boolean);
  const panels = list.map(() => h('div.panel', { role: 'tabpanel' }));
  const buttons = list.map(({ name, label }) => h('button', { type: 'button', role: 'tab', 'data-tab': name, onclick: () => show(name) }, label));
  function reveal(name) {
    const at = Math.max(0, list.findIndex(tab => tab.name === name));
    buttons.forEach((each, i) => Object.assign(each, { ariaSelected: i === at, tabIndex: i === at ? 0 : -1 }));
    panels.forEach((each, i) => { each.hidden = i !== at; });
    const { content } = list[at];
    if (!panels[at].firstChild) fill(panels[at], content instanceof Function ? content() : content);
  }
  function show(name) {
    reveal(name);
    changed(name);
  }
  function onkeydown({ key, target }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = buttons.at((buttons.indexOf(target) + step) % buttons.length);
    next.focus();
    next.click();
  }
  reveal(chosen);
  return Object.assign(h('section.card.tabs', h('div', { role: 'tablist', onkeydown }, buttons), panels), { show });
}

/** Stands for content that is on its way. */
export function later(promise) {
  const holder = h('div.later', h('div.empty', icon('running')));
  promise.then(content => fill(holder, content), error => fill(holder, h('div.padded', problem(error))));
  return holder;
}

/** Links to the first page of a list and to the next, given the address of a cursor. */
export const pager = (cursor, next, address, [first, more] = ['Newest', 'Older']) => (cursor || next) &&
  h('div.pager', cursor && linkButton(first, address()), next && linkButton(more, address(next)));
