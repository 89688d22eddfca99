// Spells numbers and times for people.
import { h } from './dom.js';

const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const number = n => whole.format(n);

/** 1 row, 1,234 rows. */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/** 1,234 or 1.23M, for where there is little room. */
export const compact = n => n < 1e4 ? number(n) : short.format(n);

export function bytes(n) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  let unit = 0;
  for (; n >= 1000 && unit < units.length - 1; unit++) n /= 1024;
  return `${Number(n.toPrecision(3))} ${units[unit]}`;
}

export function duration(seconds) {
  if (seconds < 0.9995) return `${Math.max(0, Math.round(seconds * 1000))} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const s = Math.round(seconds);
  if (s < 3600) return `${Math.floor(s / 60)} min ${s % 60} s`;
  if (s < 86400) return `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
  return `${Math.floor(s / 86400)} d ${Math.floor(s / 3600) % 24} h`;
}

/** The seconds from one time until another, or until now. */
export const elapsed = (from, until) => ((until ? new Date(until) : Date.now()) - new Date(from)) / 1000;

export const dateTime = (time, timeZone) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium', timeZone });

export const timeOfDay = time => new Date(time).toLocaleTimeString(undefined, { hourCycle: 'h23' });

function relative(time) {
  const ago = elapsed(time);
  if (Math.abs(ago) >= 7 * 86400) return new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
  const [size, unit] = [[86400, 'day'], [3600, 'hour'], [60, 'minute']].find(([size]) => Math.abs(ago) >= size) ?? [];
  if (!unit) return ago < -1 ? 'within a minute' : 'just now';
  return new Intl.RelativeTimeFormat('en').format(-Math.round(ago / size), unit);
}

/** A time as "5 minutes ago", with the whole of it as a tip. */
export const when = time => time && h('time', { datetime: time, title: dateTime(time) }, relative(time));

/** The server's messages start in lower case. */
export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);
