// Lays an acyclic graph out in layers. "Along" is the direction of the flow, and "across" is within a layer.

const gap = { along: 44, across: 16 };
const margin = 20;

/**
 * Places nodes of {id, width, height, needs}, each of which comes after those
 * that it needs. The flow runs to the right if that fits the room or is the
 * narrower way, and else downwards, so that a large graph scrolls as a page does.
 */
export function layOut(nodes, room) {
  const right = arrange(nodes, true), down = arrange(nodes, false);
  return right.width * 0.85 <= room || right.width <= down.width ? right : down;
}

function arrange(nodes, rightwards) {
  const slots = new Map(nodes.map(({ id, width, height }) =>
    [id, { length: rightwards ? width : height, breadth: rightwards ? height : width, before: [], after: [] }]));
  rank(nodes, slots);
  const { layers, routes } = connect(nodes, slots);
  order(layers);
  const breadth = spread(layers);
  let along = margin;
  for (const layer of layers) {
    const length = Math.max(...layer.map(slot => slot.length));
    for (const slot of layer) Object.assign(slot, { entry: along, exit: along + length, start: along + (length - slot.length) / 2 });
    along += length + gap.along;
  }
  const point = (a, b) => rightwards ? [a, b] : [b, a];
  const [width, height] = point(along - gap.along + margin, breadth);
  return {
    width, height,
    corners: new Map([...slots].map(([id, slot]) => [id, point(slot.start, slot.centre - slot.breadth / 2)])),
    edges: routes.map(({ from, to, through }) => ({ from, to, path: curve(through, point) })),
  };
}

// Each node goes after all that it needs, and then as close as it can to its first reader.
function rank(nodes, slots) {
  for (const node of nodes) slots.get(node.id).layer = Math.max(-1, ...node.needs.map(id => slots.get(id).layer)) + 1;
  for (const node of nodes.toReversed()) {
    const slot = slots.get(node.id);
    slot.layer = slot.latest ?? slot.layer;
    for (const need of node.needs.map(id => slots.get(id))) need.latest = Math.min(need.latest ?? Infinity, slot.layer - 1);
  }
}

// An edge that skips layers gets a thin slot in each, so that it passes between their nodes. Those of one source share them.
function connect(nodes, slots) {
  const layers = [], routes = [];
  const add = slot => (layers[slot.layer] ??= []).push(slot);
  const join = (a, b) => { a.after.push(b); b.before.push(a); };
  for (const node of nodes) {
    const target = slots.get(node.id);
    add(target);
    for (const from of node.needs) {
      const through = [slots.get(from)];
      for (let last; (last = through.at(-1)).layer < target.layer - 1; through.push(last.lane)) {
        if (last.lane) continue;
        add(last.lane = { layer: last.layer + 1, length: 0, breadth: 0, before: [], after: [] });
        join(last, last.lane);
      }
      join(through.at(-1), target);
      routes.push({ from, to: node.id, through: [...through, target] });
    }
  }
  return { layers, routes };
}

const mean = (slots, key, otherwise) => slots.length ? slots.reduce((sum, slot) => sum + slot[key], 0) / slots.length : otherwise;

// Visits the layers to and fro, with the side on which each has just been settled.
function sweep(layers, visit) {
  for (let round = 0; round < 4; round++) {
    for (const layer of layers.toReversed()) visit(layer, 'after');
    for (const layer of layers) visit(layer, 'before');
  }
}

// Sorting each layer by where its neighbours are undoes most crossings.
function order(layers) {
  const number = layer => layer.forEach((slot, i) => { slot.place = (i + 0.5) / layer.length; });
  layers.forEach(number);
  sweep(layers, (layer, side) => {
    for (const slot of layer) slot.place = mean(slot[side], 'place', slot.place);
    number(layer.sort((a, b) => a.place - b.place));
  });
}

// Moves each slot towards its neighbours, within the breadth of the fullest layer, which it returns.
function spread(layers) {
  const breadth = Math.max(...layers.map(layer => layer.reduce((sum, slot) => sum + slot.breadth + gap.across, -gap.across))) + 2 * margin;
  for (const slot of layers.flat()) slot.centre = breadth / 2;
  sweep(layers, (layer, side) => {
    const wishes = layer.map(slot => mean(slot[side], 'centre', slot.centre));
    const forwards = pack(layer, wishes, breadth);
    const backwards = pack(layer.toReversed(), wishes.map(wish => breadth - wish).reverse(), breadth).reverse();
    layer.forEach((slot, i) => { slot.centre = (forwards[i] + breadth - backwards[i]) / 2; });
  });
  return breadth;
}

// Gives each slot its wish, unless those before it are in the way or those after it need the room.
function pack(layer, wishes, breadth) {
  let free = margin, needed = layer.reduce((sum, slot) => sum + slot.breadth + gap.across, -gap.across);
  return layer.map((slot, i) => {
    const start = Math.min(Math.max(free, wishes[i] - slot.breadth / 2), breadth - margin - needed);
    free = start + slot.breadth + gap.across;
    needed -= slot.breadth + gap.across;
    return start + slot.breadth / 2;
  });
}

function curve(through, point) {
  const [first] = through, last = through.at(-1);
  let path = `M${point(first.start + first.length, first.centre)}`;
  for (let i = 1; i < through.length; i++) {
    const a = through[i - 1], b = through[i], middle = (a.exit + b.entry) / 2;
    path += `L${point(a.exit, a.centre)}C${point(middle, a.centre)} ${point(middle, b.centre)} ${point(b.entry - 6, b.centre)}`;
  }
  return `${path}L${point(last.start - 1, last.centre)}`;
}
