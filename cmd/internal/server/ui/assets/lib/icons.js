// Line icons, each one path on a grid of 16.
import { svg } from './dom.js';

const ring = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2';

const paths = {
  jobs: 'M1.5 8h3l2-5 3 10 2-5h3',
  editor: 'M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13',
  schedules: `${ring}M8 5v3.2l2 1.3`,
  data: 'M2 3.5h4l1.5 2H14v7H2z',
  catalog: 'M3 4c0-2.5 10-2.5 10 0s-10 2.5-10 0v8c0 2.5 10 2.5 10 0V4M3 8c0 2.5 10 2.5 10 0',
  tokens: 'M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6M7.2 8.8 13.5 2.5M11.5 4.5l2 2',
  file: 'M3.5 2h6l3 3v9h-9zM9 2v3.5h3.5',
  image: 'M2 3h12v10H2zM2 11l4-4 3 3 2-1.5 3 2.5',
  table: 'M2 3h12v10H2zM2 6.5h12M6.5 6.5V13',
  view: 'M1.5 8c3.5-6 9.5-6 13 0-3.5 6-9.5 6-13 0M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3',
  box: 'M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5 8 8l5.5-3M8 8v6',
  queued: `${ring}M5.5 8h5`,
  running: 'M8 2a6 6 0 1 1-6 6',
  succeeded: `${ring}M5.5 8.2l1.8 1.8 3.2-3.7`,
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  cancelled: `${ring}M4 12l8-8`,
  warning: 'M8 2.5l6 11H2zM8 7v2.5M8 11.5v.1',
  play: 'M4.5 3l8 5-8 5z',
  pause: 'M5.5 3v10M10.5 3v10',
  stop: 'M4 4h8v8H4z',
  again: 'M13 8a5 5 0 1 1-1.8-3.8L13 6M13 2.5V6H9.5',
  edit: 'M3 13l.7-3.2L11 2.5 13.5 5l-7.3 7.3z',
  check: 'M3 8.5l3.2 3.2L13 4.5',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  close: 'M4 4l8 8M12 4l-8 8',
  remove: 'M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9',
  upload: 'M8 10.5v-8M5 5.5l3-3 3 3M2.5 11v2.5h11V11',
  download: 'M8 2.5v8M5 7.5l3 3 3-3M2.5 11v2.5h11V11',
  link: 'M6 10l4-4M7 4.5l1-1a3.1 3.1 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.1 3.1 0 0 1 3.5 8l1-1',
  copy: 'M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14',
  theme: 'M13.5 9.5A5.7 5.7 0 1 1 6.5 2.5a5 5 0 0 0 7 7',
  leave: 'M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3',
};

export const icon = name => svg('svg.icon', { viewBox: '0 0 16 16', 'aria-hidden': 'true', class: `icon-${name}` }, svg('path', { d: paths[name] }));
