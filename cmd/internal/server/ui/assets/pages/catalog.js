// The catalog: its databases, what one of them holds, or one object.
import { get, getAll, may } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { bytes, number, sentence, when } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { href } from '../lib/router.js';
import { button, crumbs, empty, heading, table } from '../lib/widgets.js';
import { objectActions, objectView } from '../parts/catalog-object.js';
import { openInEditor } from '../parts/draft.js';

const icons = { table: 'table', 'external table': 'table', view: 'view', function: 'editor', procedure: 'play', 'data source': 'link', credential: 'tokens' };

const example = `CREATE TABLE IF NOT EXISTS Cities (
    Name string,
    People int,
    INDEX ByName CLUSTERED (Name) DISTRIBUTED BY HASH (Name)
);
`;

export async function catalogPage({ query: { database, name, kind }, signal }) {
  const [databases, object] = await Promise.all([getAll('/catalog', {}, signal), name && get('/catalog/object', { name, kind }, signal)]);
  database = object?.database ?? database ?? (databases.find(each => each.database !== 'master') ?? databases[0]).database;
  const side = h('nav.side', { 'aria-label': 'Databases' }, h('h2', 'Databases'), databases.map(each =>
    h('a.with-icon', { href: href('catalog', { database: each.database }), 'aria-current': each.database === database && 'true' }, icon('catalog'), h('span.clip', each.database))));
  return h('div.sided', side, h('div.stack', object ? objectPage(object) : await databasePage(database, signal)));
}

const shortName = ({ schema, object }) => [schema, object].filter(Boolean).join('.');

const objectPage = object => [
  heading(shortName(object), {
    above: crumbs([object.database, href('catalog', { database: object.database })]),
    beside: h('span.tag', object.kind),
    actions: objectActions(object),
  }),
  objectView(object),
];

async function databasePage(database, signal) {
  const objects = (await getAll('/catalog', { database }, signal)).filter(each => each.object);
  if (!objects.length) {
    return [heading(database), h('div.card', empty('catalog', 'This database is empty', 'Scripts make its tables, views, functions and procedures.',
      may('submitter') && database === 'master' && button('Start a CREATE TABLE', () => openInEditor({ script: example }), { icon: 'editor' })))];
  }
  const list = h('div.card');
  function show(text) {
    const found = objects.filter(each => `${shortName(each)} ${each.kind}`.toLowerCase().includes(text.toLowerCase()));
    return fill(list, found.length ? objectTable(found) : empty('search', 'Nothing matches', 'Try a part of a name, or a kind such as view.'));
  }
  const filter = h('input', { type: 'search', placeholder: 'Search by name or kind', 'aria-label': 'Search by name or kind', oninput: () => show(filter.value) });
  return [heading(database), h('div.filters', filter), show('')];
}

const objectTable = objects => table(objects,
  ['Name', object => h('a.main.with-icon', { href: href('catalog', { name: object.name, kind: object.kind }) }, icon(icons[object.kind] ?? 'box'), h('span.clip', shortName(object))), 'grow'],
  ['Kind', object => sentence(object.kind), 'muted'],
  ['Rows', object => object.rows != null && number(object.rows), 'number'],
  ['Size', object => object.bytes != null && bytes(object.bytes), 'number extra'],
  ['Created', object => when(object.created), 'muted extra']);
