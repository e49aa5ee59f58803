// The normalised values of a tagged document, or of each of its items.
import { h } from "./dom.js";
import { domains } from "./domains.js";
import { card } from "./widgets.js";
import { spaced } from "./wording.js";

const isRecord = (value) => value?.constructor === Object;

function shown(value) {
  if (Array.isArray(value)) return value.some(isRecord) ? value.map((each) => h(".entry", shown(each))) : value.join(", ");
  if (!isRecord(value)) return String(value);
  const simple = domains.map((domain) => domain.simplified?.(value)).find(Boolean);
  if (simple) return shown(simple);
  const fields = Object.entries(value).filter(([name]) => !["start", "end"].includes(name));
  return h("dl.values", fields.map(([name, each]) => [h("dt", spaced(name)), h("dd", shown(each))]));
}

export function valuesOf(result) {
  const records = (result.items ?? [result]).map((each) => each.values).filter((each) => Object.keys(each).length);
  return records.length > 0 && card("Values", null, h(".records", { tabindex: 0 }, shown(records)));
}
