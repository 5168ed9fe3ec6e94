// Times as text, and the round lengths of time that the axis is divided into.

/** @import { Interval, TimeAxis } from "./moments.js" */

export const MILLISECOND = 1e6;
export const SECOND = 1e9;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const ROUND_STEPS = [
  ...[1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].flatMap((ns) => [ns, 2 * ns, 5 * ns]),
  ...[10, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 5, 10, 30, 100, 365].map((days) => days * DAY),
];

/**
 * The shortest round length of at least `least` that is made of whole ticks.
 * @param {number} least
 * @param {number} tick
 */
export function roundStep(least, tick) {
  const isFit = (/** @type {number} */ step) => step >= least && step % tick === 0;
  return ROUND_STEPS.find(isFit) ?? Math.ceil(least / tick) * tick;
}

/**
 * ".25" for 250 ms, and nothing for none.
 * @param {number | bigint} ns  less than a second
 */
function fractionText(ns) {
  return `.${String(ns).padStart(9, "0")}`.replace(/\.?0*$/, "");
}

export class Clock {
  /** @param {TimeAxis} axis */
  constructor({ clock, start, duration, coarseNote, units }) {
    const [seconds, fraction = ""] = start.split(".");
    this.name = clock;
    this.units = units;
    this.start = BigInt(seconds + fraction.padEnd(9, "0"));
    this.isCalendar = clock === "calendar";
    this.zone = this.isCalendar ? " UTC" : "";
    this.hasHours = duration >= HOUR;
    /** The start's time of day, so that marks fall on round hours. 0 if the file rounded times. */
    this.phase = this.isCalendar && !coarseNote ? Number(this.start % BigInt(DAY)) : 0;
  }

  /**
   * Rounds a time down to whole steps, counted from midnight on a calendar, else from the start.
   * @param {number} time
   * @param {number} step
   */
  floor(time, step) {
    return Math.floor((time + this.phase) / step) * step - this.phase;
  }

  /**
   * "200 ms", "1.5 h".
   * @param {number} ns
   */
  lengthText(ns) {
    const [size, name] = this.units.filter(([each]) => each <= ns).pop() ?? this.units[0];
    return `${Number((ns / size).toPrecision(3))} ${name}`;
  }

  /**
   * "2.35 s" from the start, or in a long profile "13:05:02.35".
   * @param {number} time
   */
  elapsed(time) {
    const seconds = Math.floor(time / SECOND);
    const fraction = fractionText(time % SECOND);
    if (!this.hasHours) return `${seconds}${fraction} s`;
    const rest = new Date(seconds * 1000).toISOString().slice(13, 19);
    return `${Math.floor(seconds / 3600)}${rest}${fraction}`;
  }

  /**
   * What the input's own clock read: "728.52", or "2026-03-14 02:00:00".
   * @param {number} time
   */
  reading(time) {
    const ns = this.start + BigInt(time);
    const seconds = Number(ns / BigInt(SECOND));
    const fraction = fractionText(ns % BigInt(SECOND));
    if (!this.isCalendar) return `${seconds}${fraction}`;
    return new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ") + fraction;
  }

  /**
   * "uptime 728.52", or "2026-03-14 02:00:00 UTC".
   * @param {number} time
   */
  readingText(time) {
    const name = this.isCalendar ? "" : `${this.name || "clock"} `;
    return name + this.reading(time) + this.zone;
  }

  /**
   * Both the time from the start and the clock's reading.
   * @param {number} time
   */
  pointText(time) {
    return `+${this.elapsed(time)} · ${this.readingText(time)}`;
  }

  /**
   * "2.3 s – 2.5 s (200 ms)".
   * @param {Interval} interval
   */
  intervalText([from, to]) {
    const [since, until] = [from, to].map((time) =>
      this.isCalendar ? this.reading(time) : this.elapsed(time),
    );
    const isSameDay = this.isCalendar && until.startsWith(since.slice(0, 11));
    return `${since} – ${isSameDay ? until.slice(11) : until}${this.zone} (${this.lengthText(to - from)})`;
  }

  /**
   * The label of a mark on the axis, where marks are `step` apart.
   * @param {number} time
   * @param {number} step
   */
  markText(time, step) {
    if (!this.isCalendar) return this.elapsed(time);
    const reading = this.reading(time);
    if (step >= DAY) return reading.slice(0, 10);
    return step >= MINUTE ? reading.slice(5, 16) : reading.slice(11);
  }
}
