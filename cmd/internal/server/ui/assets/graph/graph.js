// The job graph: a button for each node, over the edges in SVG.
import { h, patch, svg } from '../lib/dom.js';
import { button } from '../lib/widgets.js';
import { previewInput, previewOutputs } from '../parts/outputs.js';
import { layOut } from './layout.js';
import { describe, nodesOf, stageTable } from './nodes.js';

// Below this scale the text is too small, so the graph scrolls unless the user asks to see it whole.
const readable = 0.8;

export class JobGraph {
  #canvas = h('div.canvas');
  #view = h('div.view', this.#canvas);
  #detail = h('div.detail');
  #nodes = [];
  #planned;
  #layout;
  #shape;
  #selected;
  #zoom;
  element = h('div.graph', h('div.frame', this.#view, h('div.zoom',
    button('Zoom out', () => this.#zoomTo(this.#scale() / 1.25), { icon: 'minus', bare: true }),
    button('Zoom in', () => this.#zoomTo(this.#scale() * 1.25), { icon: 'plus', bare: true }),
    button('Show the whole graph', () => this.#zoomTo(this.#fit()), { icon: 'fit', bare: true }))), this.#detail);

  /** A planned graph is that of a script which has not run, and has no figures. */
  constructor({ planned = false } = {}) {
    this.#planned = planned;
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.element);
  }

  show(report) {
    this.#nodes = nodesOf(report);
    this.#draw();
  }

  #room() {
    return this.#view.offsetWidth - 16; // less a scroll bar, so that its coming changes nothing
  }

  #scale() {
    return this.#zoom ?? Math.max(readable, Math.min(1, this.#room() / this.#layout.width));
  }

  #fit() {
    return Math.min(1, this.#room() / this.#layout.width, (parseFloat(getComputedStyle(this.#view).maxHeight) - 2) / this.#layout.height);
  }

  #zoomTo(scale) {
    this.#zoom = Math.min(2, Math.max(0.05, scale));
    this.#draw();
  }

  #draw() {
    if (!this.#nodes.length || this.#room() <= 0) return;
    const shape = JSON.stringify([this.#room(), this.#nodes.map(node => [node.id, node.needs])]);
    const first = !this.#layout;
    if (shape !== this.#shape) [this.#shape, this.#layout] = [shape, layOut(this.#nodes, this.#room())];
    const { width, height, edges } = this.#layout;
    Object.assign(this.#canvas.style, { width: `${width}px`, height: `${height}px`, zoom: this.#scale() });
    const running = new Set(this.#nodes.filter(node => node.stage?.state === 'running').map(node => node.id));
    patch(this.#canvas,
      svg('svg.edges', { width, height, 'aria-hidden': 'true' },
        svg('marker', { id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 7, markerHeight: 7, markerUnits: 'userSpaceOnUse', orient: 'auto' },
          svg('path', { d: 'M0 0 6 3 0 6z' })),
        edges.map(({ from, to, path }) => svg('path.edge', {
          d: path, 'marker-end': 'url(#arrow)', class: [running.has(to) && 'flowing', [from, to].includes(this.#selected) && 'chosen'],
        }))),
      this.#nodes.map(node => this.#node(node)));
    const stage = this.#nodes.find(node => node.id === this.#selected)?.stage;
    patch(this.#detail, stage && stageTable([stage]));
    if (first) this.#centre(this.#nodes[0]);
  }

  // The corner of a large graph is often empty.
  #centre({ id, width, height }) {
    const [left, top] = this.#layout.corners.get(id), view = this.#view;
    view.scrollTo((left + width / 2) * this.#scale() - view.clientWidth / 2, (top + height / 2) * this.#scale() - view.clientHeight / 2);
  }

  #node(node) {
    const [left, top] = this.#layout.corners.get(node.id);
    const { classes, tip, content } = describe(node, this.#planned);
    return h('button.node', {
      type: 'button', class: classes, title: tip, disabled: node.made?.length === 0, onclick: () => this.#choose(node),
      'aria-pressed': node.stage && String(node.id === this.#selected),
      style: { left: `${left}px`, top: `${top}px`, width: `${node.width}px`, height: `${node.height}px` },
    }, content);
  }

  #choose(node) {
    if (node.made) return previewOutputs(node.name, node.made);
    if (!node.stage) return previewInput(node.name);
    this.#selected = this.#selected === node.id ? undefined : node.id;
    this.#draw();
  }
}
