// Unsaved edits, kept in the tab's own storage, so that they outlast a reload and leave with the tab.

const PREFIX = "tagstream.edits.";
const shelves = new Map();

export const hasEdits = () => [...shelves.values()].some((shelf) => shelf.entries.size);

addEventListener("beforeunload", (event) => {
  if (hasEdits()) event.preventDefault();
});

/** Leaves nothing of this person's for the next: edits, texts that were tried, and the token. */
export function clearTab() {
  for (const shelf of shelves.values()) shelf.entries.clear();
  for (const key of Object.keys(sessionStorage)) if (key.startsWith("tagstream.")) sessionStorage.removeItem(key);
}

class Shelf {
  constructor(name) {
    this.name = PREFIX + name;
    this.entries = new Map(JSON.parse(sessionStorage.getItem(this.name)));
  }

  /** A null value removes the entry. Returns false if the storage is full, so that only memory has it. */
  put(key, value) {
    if (value) this.entries.set(key, value);
    else if (!this.entries.delete(key)) return true;
    try {
      sessionStorage.setItem(this.name, JSON.stringify([...this.entries]));
      return true;
    } catch {
      return false;
    }
  }
}

export const shelf = (name) => shelves.get(name) ?? shelves.set(name, new Shelf(name)).get(name);

export const FULL = new Error("The browser has no room for these edits, so a reload would lose them. Save them soon.");
