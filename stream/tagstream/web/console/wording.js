// Numbers and times as people read them.

const UNKNOWN = "–";
const known = (write) => (value) => (value == null ? UNKNOWN : write(value));

export const number = known((value) =>
  value.toLocaleString("en", {
    maximumSignificantDigits: value < 100 ? 2 : 3,
    notation: value < 1000 ? "standard" : "compact",
  }));

export const percent = known((share) => `${Math.floor(100 * share + 1e-9)}%`);

export const signed = (value, digits = 1) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;

export const duration = known((seconds) => {
  const [size, unit] = seconds < 1 ? [0.001, "ms"] : seconds < 120 ? [1, "s"] : [60, "min"];
  return `${number(seconds / size)} ${unit}`;
});

export const count = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });

export const moment = (time) => `${new Date(time).toLocaleDateString([], { dateStyle: "medium" })}, ${clock(time)}`;

export const spaced = (name) => name.replaceAll("_", " ");

export const capital = (name) => name[0].toUpperCase() + name.slice(1);
