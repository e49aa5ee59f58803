// Files come in by dropping or picking, and go out as downloads.
import { h } from "./dom.js";
import { button } from "./widgets.js";

/** Calls `take` with the files picked. With `catchDrops`, the whole window takes drops until `signal` aborts. */
export function dropZone(advice, take) {
  const input = h("input", {
    type: "file", multiple: true, hidden: true,
    onchange: () => {
      take([...input.files]);
      input.value = "";
    },
  });
  const element = h(".drop", button("Choose files", () => input.click(), { kind: "primary" }), h("p.hint", advice), input);

  function catchDrops(signal) {
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        element.classList.toggle("over", type === "dragover");
        if (type === "drop") take([...event.dataTransfer.files]);
      }, { signal });
    }
  }
  return { element, catchDrops };
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
