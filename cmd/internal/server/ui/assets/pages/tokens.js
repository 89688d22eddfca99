// Tokens, for admins.
import { call, getAll } from '../lib/api.js';
import { ask, openDialog } from '../lib/dialog.js';
import { fill, h } from '../lib/dom.js';
import { elapsed, sentence, when } from '../lib/format.js';
import { badge, button, copyButton, field, heading, select, table } from '../lib/widgets.js';

const roles = [['reader', 'Reader: sees jobs, schedules and data'], ['submitter', 'Submitter: also runs jobs and changes data'], ['admin', 'Admin: also manages tokens']];
const lives = [[7, '7 days'], [30, '30 days'], [90, '90 days'], [365, 'A year'], [0, 'Never']];

const ended = token => token.revoked ? 'Revoked' : token.expires && elapsed(token.expires) > 0 && 'Expired';

export async function tokensPage({ signal }) {
  const list = h('div.card');
  const load = async () => fill(list, tokenTable(await getAll('/tokens', {}, signal), load));
  await load();
  return [heading('Tokens', {
    below: 'People and programs sign in with tokens. The server keeps only a hash of each.',
    actions: button('New token', () => create(load), { icon: 'plus', kind: 'primary' }),
  }), list];
}

const tokenTable = (tokens, refresh) => table(tokens,
  ['State', token => ended(token) ? badge('cancelled', ended(token)) : badge('succeeded', 'Active')],
  ['Name', token => h('strong.clip', token.name), 'grow'],
  ['Role', token => sentence(token.role)],
  ['Created', token => when(token.created), 'muted extra'],
  ['Expires', token => when(token.expires) ?? 'Never', 'muted extra'],
  ['', token => !ended(token) && button(`Revoke ${token.name}`, () => revoke(token, refresh), { icon: 'remove', bare: true }), 'tools']);

const revoke = (token, refresh) => ask('Revoke this token?', h('p', h('strong', token.name), ' stops working at once, and so do its sessions and links. This cannot be undone.'),
  'Revoke it', () => call('DELETE', `/tokens/${token.id}`).then(refresh), 'danger');

const create = refresh => ask('New token', [
  field('Name', h('input', { name: 'name', required: true, autofocus: true }), 'Who or what uses it. Jobs show it as their submitter.'),
  field('Role', select({ name: 'role' }, roles)),
  field('Expires after', select({ name: 'days' }, lives, 90)),
], 'Make the token', async ({ name, role, days }) => {
  const { secret } = await call('POST', '/tokens', { name, role, expires: days > 0 ? new Date(Date.now() + days * 86400e3) : undefined });
  openDialog(`The token of ${name}`, h('div.stack', h('code.secret', secret), h('p.muted', 'Copy it now. It is not shown again.'), h('div.actions.end', copyButton(secret))));
  await refresh();
});
