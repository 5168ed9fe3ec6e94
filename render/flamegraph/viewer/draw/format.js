// Numbers as text. Counts and percentages must read exactly as they do in the picture.

/** @import { Settings } from "../model/profile.js" */

const WEIGHT_DECIMALS = 9;
const LARGE_COUNT = 100n;

/**
 * "1234.500" as "1,234.5".
 * @param {string | number} decimal
 */
export function groupDigits(decimal) {
  const [whole, fraction = ""] = String(decimal).split(".");
  const digits = fraction.replace(/0+$/, "");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (digits && `.${digits}`);
}

/**
 * As printf's "%.*f": a tie goes to the even digit, where toFixed() rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  if (value >= 2 ** 53) return String(BigInt(value));
  // Only an odd multiple of 2^-(decimals + 1) lies exactly halfway, and one more digit holds it.
  const isTie = (value * 2 ** (decimals + 1)) % 2 === 1;
  const roundedDown = isTie ? value.toFixed(decimals + 1).replace(/\.?5$/, "") : "";
  return /[02468]$/.test(roundedDown) ? roundedDown : value.toFixed(decimals);
}

/**
 * "5.67%".
 * @param {bigint} part
 * @param {bigint} whole
 */
export function percent(part, whole) {
  return `${fixed(whole === 0n ? 0 : (100 * Number(part)) / Number(whole), 2)}%`;
}

/**
 * "+50.00% of before", "new" or "gone".
 * @param {bigint} before
 * @param {bigint} after
 */
export function relativeChange(before, after) {
  if (before === after) return "unchanged";
  if (before === 0n || after === 0n) return before === 0n ? "new" : "gone";
  return `${signed(after - before, (size) => percent(size, before))} of before`;
}

/**
 * "37.5%", with more digits where it would read as nothing or as everything.
 * @param {bigint} part
 * @param {bigint} whole
 */
export function matchedShare(part, whole) {
  if (part === 0n) return "0%";
  if (part === whole) return "100%";
  const value = (100 * Number(part)) / Number(whole);
  const margin = Math.min(value, 100 - value);
  const decimals = margin >= 0.05 ? 1 : Math.min(Math.ceil(-Math.log10(margin)) + 1, 12);
  return `${value.toFixed(decimals)}%`;
}

/**
 * @param {bigint} change
 * @param {(size: bigint) => string} format
 */
export function signed(change, format) {
  if (change < 0n) return `-${format(-change)}`;
  return change > 0n ? `+${format(change)}` : format(change);
}

/** Writes weights in the profile's units. */
export class WeightFormat {
  /**
   * @param {Pick<Settings, "divisor" | "factor" | "countName" | "scale">} settings
   * @param {number} extraDecimals  1 if weights count in tenths of the divisor, 2 in hundredths
   */
  constructor({ divisor, factor, countName, scale }, extraDecimals = 0) {
    const [whole, fraction = ""] = divisor.split(".");
    this.divisorDigits = BigInt(whole + fraction);
    this.decimals = fraction.length + extraDecimals;
    this.parts = 10n ** BigInt(extraDecimals);
    this.factor = factor;
    this.countName = countName;
    this.scale = scale;
  }

  /**
   * "1,234.5".
   * @param {bigint} weight
   */
  count(weight) {
    if (this.factor === 1) return groupDigits(this.#decimal(weight));
    // These are the steps that the picture's C code takes, since each of them rounds.
    const billionths =
      (this.#digits(weight) * 10n ** BigInt(WEIGHT_DECIMALS)) / 10n ** BigInt(this.decimals);
    const value = (Number(billionths) / 10 ** WEIGHT_DECIMALS) * this.factor;
    // A double holds 15 digits; decimals beyond those would be noise.
    const decimals = 14 - Math.floor(Math.log10(Math.max(value, 1)));
    return groupDigits(fixed(value, Math.min(Math.max(decimals, 0), WEIGHT_DECIMALS)));
  }

  /**
   * "1,234 samples", or "1,234" if the unit is not known.
   * @param {bigint} weight
   */
  amount(weight) {
    return this.count(weight) + (this.countName && ` ${this.countName}`);
  }

  /**
   * "55.8 ms" or "3.7 MiB", or null if the count is neither a time nor a size.
   * @param {bigint} weight
   */
  scaled(weight) {
    if (!this.scale) return null;
    const { units } = this.scale;
    const value = Number(this.#decimal(weight)) * this.factor * this.scale.size;
    // What would be rounded up to "1,000.0 µs" is given as "1.0 ms".
    const reached = units.filter(([each], i) => i === 0 || value >= each - 0.05 * units[i - 1][0]);
    const [size, name] = reached[reached.length - 1];
    const [whole, tenths] = (value / size).toFixed(1).split(".");
    const isExact = size === 1 && tenths === "0";
    return `${groupDigits(whole)}${isExact ? "" : `.${tenths}`} ${name}`;
  }

  /**
   * The shortest form that a table or a line of details has room for.
   * @param {bigint} weight
   */
  brief(weight) {
    return this.scaled(weight) ?? this.count(weight);
  }

  /**
   * The count's digits, without a decimal point. A large count has its extra decimals rounded off.
   * @param {bigint} weight
   */
  #digits(weight) {
    const { parts } = this;
    const exact = weight * this.divisorDigits;
    return exact < LARGE_COUNT * parts ? exact : ((exact + parts / 2n) / parts) * parts;
  }

  /** @param {bigint} weight */
  #decimal(weight) {
    const digits = String(this.#digits(weight)).padStart(this.decimals + 1, "0");
    const point = digits.length - this.decimals;
    return `${digits.slice(0, point)}.${digits.slice(point)}`;
  }
}
