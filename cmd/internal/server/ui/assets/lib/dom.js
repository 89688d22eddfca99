// Builds and updates elements. Strings become text nodes, so users' text stays text.

const nodes = children => children.flat(Infinity).filter(child => child || child === 0);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split('.');
  const element = create(tag);
  element.classList.add(...classes);
  const { style = {}, class: more, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  if (more) element.classList.add(...[more].flat().filter(Boolean));
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  for (const child of nodes(rest)) element.append(child);
  return element;
}

/** h('a.big', {href}, ...children) makes an element. The attributes are optional, and false or null children are left out. */
export const h = (selector, ...rest) => build(tag => document.createElement(tag), selector, rest);

/** h for SVG. */
export const svg = (selector, ...rest) => build(tag => document.createElementNS('http://www.w3.org/2000/svg', tag), selector, rest);

/** Replaces what an element holds. */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
  return parent;
}

/** Is fill for live content: elements stay where they can, and with them focus, scrolling and selection. Of handlers it carries over onclick. */
export function patch(parent, ...children) {
  const wanted = nodes(children).map(child => child instanceof Node ? child : new Text(child));
  const present = [...parent.childNodes];
  wanted.forEach((node, i) => present[i] ? become(present[i], node) : parent.append(node));
  for (const extra of present.slice(wanted.length)) extra.remove();
  return parent;
}

function become(old, node) {
  if (old.nodeName !== node.nodeName) return old.replaceWith(node);
  if (old instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === 'style') old.style.cssText = value; // the page's policy forbids the attribute
    else old.setAttribute(name, value);
  }
  old.onclick = node.onclick;
  patch(old, [...node.childNodes]);
}

/** Returns a function that runs work once its calls have paused. */
export function debounce(work, signal, milliseconds = 250) {
  let timer;
  signal.addEventListener('abort', () => clearTimeout(timer));
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/** Runs work at intervals while the page is seen, until the signal. */
export function every(milliseconds, signal, work) {
  const timer = setInterval(() => document.hidden || work(), milliseconds);
  signal.addEventListener('abort', () => clearInterval(timer));
  if (signal.aborted) clearInterval(timer);
}
