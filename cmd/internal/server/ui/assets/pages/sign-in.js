// Trades a token for a session. The token itself is not kept.
import { call } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { field, once, problem } from '../lib/widgets.js';

export function signInPage(signedIn) {
  const token = h('input', { name: 'token', type: 'password', required: true, autofocus: true, autocomplete: 'current-password' });
  const outcome = h('div'), submit = h('button.button.primary', 'Sign in');
  function onsubmit(event) {
    event.preventDefault();
    once(submit, async () => signedIn(await call('POST', '/session', { token: token.value }))).catch(error => {
      fill(outcome, problem(error));
      token.select();
    });
  }
  return h('main.sign-in', h('form.card.stack', { onsubmit },
    h('img', { src: '/assets/logo.svg', alt: '' }), h('h1', 'Sign in to usql'),
    field('Token', token), outcome, submit,
    h('p.hint', 'The first token is the one in ', h('code', 'USQL_TOKEN'), ', or the one that ', h('code', 'usql serve'), ' printed at its first start. An admin can make more.')));
}
