// Dialogs, on the browser's own element, which keeps the focus inside and closes on Escape.
import { fill, h } from './dom.js';
import { button, once, problem } from './widgets.js';

/** Opens a dialog. One of the kind "drawer" slides in from the side, and has room for a table. */
export function openDialog(title, content, kind) {
  const dialog = h('dialog', { class: kind, 'aria-label': title, closedby: 'any', onclose: () => dialog.remove() },
    h('header', h('h2', title), button('Close', () => dialog.close(), { icon: 'close', bare: true })),
    h('div.body', content));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks with a form. It closes once act has succeeded with the form's values, and resolves to whether it did. */
export function ask(title, content, verb, act = () => {}, kind = 'primary') {
  const outcome = h('div');
  const confirm = h('button.button', { class: kind }, verb);
  function onsubmit(event) {
    event.preventDefault();
    once(confirm, () => act(Object.fromEntries(new FormData(form)))).then(() => dialog.close('done'), error => fill(outcome, problem(error)));
  }
  const form = h('form.stack', { onsubmit }, content, outcome, h('div.actions.end', button('Cancel', () => dialog.close()), confirm));
  const dialog = openDialog(title, form);
  return new Promise(resolve => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'done')));
}
