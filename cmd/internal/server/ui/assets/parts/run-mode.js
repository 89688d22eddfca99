// The part of a submission's form that says how it runs: once on the server, once on a cluster, or as a stream.
import { session } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { field, select } from '../lib/widgets.js';

const onCluster = 'cluster:';

export function modeFields({ cluster, stream }, mayStream) {
  const clusters = new Set([...session.clusters ?? [], ...cluster ? [cluster] : []]); // one that has gone is refused, not swapped
  const modes = [['', 'Once, on this server'], ...[...clusters].map(name => [onCluster + name, `Once, on the cluster ${name}`]), ...mayStream ? [['stream', 'As a stream']] : []];
  const chosen = stream && mayStream ? 'stream' : cluster ? onCluster + cluster : '';
  const options = h('div.stack', { hidden: chosen !== 'stream' }, streamFields(stream ?? {}));
  const mode = select({ name: 'mode', onchange: () => { options.hidden = mode.value !== 'stream'; } }, modes, chosen);
  return h('div.stack', { hidden: modes.length === 1 }, field('Runs', mode), options);
}

// Starting over is never carried from an earlier job, since it writes all outputs a second time.
function streamFields(stream) {
  const text = (name, placeholder) => h('input', { name, value: stream[name], placeholder, spellcheck: 'false' });
  const seconds = (name, placeholder) => h('input', { name, type: 'number', min: 0, step: 'any', value: stream[name], placeholder });
  return [
    h('div.pair',
      field('Checkpoint', text('checkpoint', 'A name')),
      field('Interval, seconds', seconds('intervalSeconds', '5')),
      field('Watermark column', text('watermarkColumn', 'None')),
      field('Delay, seconds', seconds('delaySeconds', '0'))),
    field('Keep late rows at', text('late', 'By the checkpoint, or such as /late/{*}.csv')),
    field('Begin', select({ name: 'begin' }, [['', 'Where the checkpoint is'], ['over', 'Again, from the first file']], '')),
  ];
}

/** A submission's cluster and stream, given the value of each field by its name. */
export function readMode(value, original) {
  const mode = value('mode'), text = name => value(name).trim(), seconds = name => Number(value(name));
  return {
    cluster: mode.startsWith(onCluster) ? mode.slice(onCluster.length) : undefined,
    stream: mode !== 'stream' ? undefined : {
      ...original.stream, checkpoint: text('checkpoint'), watermarkColumn: text('watermarkColumn'), late: text('late'),
      intervalSeconds: seconds('intervalSeconds'), delaySeconds: seconds('delaySeconds'), startOver: value('begin') === 'over',
    },
  };
}
