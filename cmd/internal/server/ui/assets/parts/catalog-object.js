// One object of the catalog.
import { listing } from '../code/listing.js';
import { may } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { bytes, count, number, when } from '../lib/format.js';
import { button, card, facts, table } from '../lib/widgets.js';
import { openInEditor } from './draft.js';

const shownPartitions = 1000;

export function objectActions({ kind, name }) {
  const script = `@rows =\n    SELECT *\n    FROM ${name};\n\nOUTPUT @rows\nTO "/Output/result.csv"\nUSING Outputters.Csv(outputHeader: true);\n`;
  return may('submitter') && ['table', 'external table', 'view'].includes(kind) && button('Start a script', () => openInEditor({ script }), { icon: 'editor' });
}

const keys = ({ name, scheme, keys, into }) =>
  [name, scheme, keys && `(${keys.map(key => key.column + (key.descending ? ' DESC' : '')).join(', ')})`, into && `INTO ${into}`].filter(Boolean).join(' ');

export function objectView(object) {
  const { columns, partitionBy, partitions = [], assemblyFiles, definition, external } = object;
  return [
    card(null, facts(
      ['Rows', object.rows != null && number(object.rows)],
      ['Size', object.bytes != null && bytes(object.bytes)],
      ['Created', when(object.created)],
      ['Altered', object.modified !== object.created && when(object.modified)],
      ['Index', object.index && keys(object.index)],
      ['Distributed by', object.distribution && keys(object.distribution)],
      ['Partitioned by', partitionBy?.join(', ')],
      ['Statistics', object.statistics?.map(keys).join('; ')],
      ['Location', external?.location && `${external.location} in ${external.source}`],
      ['Credential', external?.credential])),
    columns && card(count(columns.length, 'column'), table(columns, ['Name', column => column.name], ['Type', column => h('code.type', column.type), 'grow'])),
    partitions.length > 0 && card(count(partitions.length, 'partition'),
      table(partitions.slice(0, shownPartitions),
        ...partitionBy.map((name, i) => [name, partition => partition.values[i] ?? h('span.null', 'null')]),
        ['Rows', partition => number(partition.rows), 'number grow'],
        ['Size', partition => bytes(partition.bytes), 'number']),
      partitions.length > shownPartitions && h('p.foot', `These are the first ${number(shownPartitions)}. The command usql catalog lists them all.`)),
    assemblyFiles && card('Files', table(assemblyFiles, ['Name', file => file.name ?? 'the DLL', 'grow'], ['Size', file => bytes(file.bytes), 'number'])),
    definition && card('Definition', listing(definition)),
  ];
}
