// Cuts U-SQL, with its C#, into coloured pieces.
import { h } from '../lib/dom.js';

// The order matters: the first that matches wins. U-SQL keeps all words in capitals for itself.
const kinds = {
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  string: /\$?@\$?"(?:[^"]|"")*"?|\$?"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,8}'/,
  variable: /@@?[\p{L}\p{N}_]+/u,
  number: /\d\w*(?:\.\d\w*)?/,
  keyword: /(?:[A-Z][A-Z_]+|new|null|true|false|using|namespace|class|public|private|static|override|return|yield|if|else|foreach|while|var)(?![\p{L}\p{N}_])/u,
  type: /(?:bool|s?byte|char|decimal|double|float|u?int|u?long|u?short|object|string|DateTime|Guid)(?![\p{L}\p{N}_])/u,
  plain: /[\p{L}_][\p{L}\p{N}_]*|\s+|[^]/u,
};
const names = Object.keys(kinds);
const pattern = new RegExp(Object.values(kinds).map(each => `(${each.source})`).join('|'), 'gu');

/** Gives each line as a list of [kind, text]. */
export function tokenize(text) {
  const lines = [[]];
  for (const match of text.replace(/\r\n?/g, '\n').matchAll(pattern)) {
    const kind = names[match.indexOf(match[0], 1) - 1];
    match[0].split('\n').forEach((piece, i) => {
      if (i > 0) lines.push([]);
      const line = lines.at(-1);
      if (line.at(-1)?.[0] === kind) line.at(-1)[1] += piece;
      else if (piece) line.push([kind, piece]);
    });
  }
  return lines;
}

/** Makes the element of a line, with the places of some diagnostics underlined. Their columns count code points. */
export function lineElement(tokens, diagnostics = []) {
  const ranges = diagnostics.map(d => [d.column, d.endLine > d.line ? Infinity : Math.max(d.endColumn, d.column + 1)]);
  let column = 1;
  const pieces = tokens.map(([kind, text]) => {
    if (ranges.length) text = [...text].map(character => {
      const at = column++;
      return ranges.some(([from, to]) => from <= at && at < to) ? h('mark', character) : character;
    });
    return kind === 'plain' ? text : h('span', { class: kind }, text);
  });
  const severity = diagnostics.length > 0 && (diagnostics.every(d => d.warning) ? 'warning' : 'failed');
  return h('div.line', { class: severity }, pieces);
}
