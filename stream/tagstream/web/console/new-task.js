// The form that creates a task.
import { call } from "./api.js";
import { h } from "./dom.js";
import { button, card, notices, singly } from "./widgets.js";

const SPLITS = { none: "One document", lines: "One document on each line", paragraphs: "Documents parted by blank lines" };

export const labelsIn = (text) => [...new Set(text.split(",").map((label) => label.trim()).filter(Boolean))];

export function newTask(created, cancel) {
  const notice = notices();
  const name = h("input", { required: true, maxlength: 100, pattern: ".*\\S.*", autocomplete: "off" });
  const labels = h("input", { required: true, pattern: ".*[^,\\s].*", autocomplete: "off", placeholder: "name, place, date" });
  const split = h("select", Object.entries(SPLITS).map(([value, text]) => h("option", { value }, text)));
  const approval = h("input", { type: "checkbox" });
  const create = singly(() => call("tasks", {
    name: name.value.trim(), labels: labelsIn(labels.value), split: split.value, approval: approval.checked,
  }).then((task) => created(task.name)).catch(notice.failed));
  const onsubmit = (event) => {
    event.preventDefault();
    create();
  };
  return card("New task", null, h("form.fields", { onsubmit, onkeydown: ({ key }) => key === "Escape" && cancel() },
    h("label", h("strong", "Name"), name),
    h("label", h("strong", "Labels"), labels, h("span.hint", "The fields to find, with commas between them. You can add more later.")),
    h("label", h("strong", "A text file holds"), split),
    h("label.line", approval, "Each new model waits for an admin’s approval"),
    notice.element,
    h(".line", h("button.primary", "Create task"), button("Cancel", cancel))));
}
