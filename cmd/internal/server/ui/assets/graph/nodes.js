// What the job graph shows of stages, and of the data that goes in and out.
import { h } from '../lib/dom.js';
import { bytes, compact, count, duration, number, sentence } from '../lib/format.js';
import { icon } from '../lib/icons.js';
import { table } from '../lib/widgets.js';

const stageSize = { width: 196, height: 86 }, dataSize = { width: 172, height: 46 };

const isPattern = path => path.includes('{');

/** Lists the nodes of a report, each after those that it needs. */
export function nodesOf({ stages = [], outputs = [] }) {
  const nodes = new Map(), written = Map.groupBy(outputs, output => output.stage);
  const slowest = Math.max(...stages.map(stage => stage.seconds));
  for (const stage of stages) {
    const inputs = [...new Set(stage.inputs)].map(name => ({ id: `in ${name}`, name, needs: [], ...dataSize }));
    for (const input of inputs) if (!nodes.has(input.id)) nodes.set(input.id, input);
    const needs = [...new Set(stage.needs), ...inputs.map(input => input.id)];
    nodes.set(stage.id, { id: stage.id, stage, share: stage.seconds / slowest || 0, needs, ...stageSize });
    const made = written.get(stage.id) ?? [];
    const name = made.length === 1 ? made[0].path ?? made[0].table ?? made[0].database : stage.output ?? made[0]?.table;
    if (name) nodes.set(`out ${stage.id}`, { id: `out ${stage.id}`, name, made, needs: [stage.id], ...dataSize });
  }
  return [...nodes.values()];
}

/** The class, the tip and the content of a node. */
export const describe = (node, planned) => node.stage ? describeStage(node, planned) : describeData(node);

function describeStage({ stage, share }, planned) {
  const moved = stage.bytesWritten ? `${bytes(stage.bytesWritten)} written` : stage.bytesRead > 0 && `${bytes(stage.bytesRead)} read`;
  const figures = planned || stage.state === 'queued'
    ? h('span.steps', stage.operators.join(', '))
    : [h('span.row', h('span.clip', `${compact(stage.rowsIn)} → ${compact(stage.rowsOut)} rows`)),
      h('span.row.muted', h('span.clip', moved), h('span', duration(stage.seconds))),
      h('span.share', { style: { width: `${100 * share}%` } })];
  return {
    classes: ['stage', !planned && stage.state],
    tip: stage.operators.join('\n'),
    content: [h('span.row.name', !planned && icon(stage.state), h('strong.clip', stageName(stage)), h('span.muted', `#${stage.id}`)), figures],
  };
}

function stageName({ exchange }) {
  const names = { groups: 'Aggregate', 'sorted ranges': 'Sort', 'sorted partitions': 'Partition', 'join table': 'Build join', 'shared rows': 'Share rows', file: 'Write' };
  return names[exchange] ?? sentence(exchange);
}

function describeData({ name, made }) {
  const rows = made?.reduce((sum, output) => sum + output.rows, 0);
  const note = !made ? (isPattern(name) ? 'file set' : 'input') : made.length > 1 ? count(made.length, 'file') : made.length ? count(rows, 'row') : 'not written';
  const isFile = name.includes('/');
  return {
    classes: ['data', made ? 'output' : 'input', made?.length > 0 && 'written'],
    tip: name,
    content: [icon(isFile ? 'file' : 'table'), h('span.words', h('strong.clip', name.split('/').at(-1)), h('span.clip.muted', note))],
  };
}

/** All the figures of some stages. */
export const stageTable = stages => table(stages,
  ['Stage', stage => h('span.with-icon', { class: stage.state }, icon(stage.state), `#${stage.id}`)],
  ['Steps', stage => h('ol.operators', stage.operators.map(text => h('li', text))), 'grow'],
  ['Rows in', stage => number(stage.rowsIn), 'number'],
  ['Rows out', stage => number(stage.rowsOut), 'number'],
  ['Read', stage => stage.bytesRead ? bytes(stage.bytesRead) : '–', 'number extra'],
  ['Written', stage => stage.bytesWritten ? bytes(stage.bytesWritten) : '–', 'number extra'],
  ['Time', stage => duration(stage.seconds), 'number']);
