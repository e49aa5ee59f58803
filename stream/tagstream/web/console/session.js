// What the views share: who is signed in, the tasks that are served, and the one that is being worked on.
import { call } from "./api.js";

const TASK = "tagstream.task";

export class Session {
  constructor(caller, tasks) {
    Object.assign(this, { caller, tasks });
  }

  /** A view reads this when it is shown, and sets it when a task is chosen. It survives a reload. */
  get task() {
    const name = sessionStorage.getItem(TASK);
    return name !== null && Object.hasOwn(this.tasks, name) ? name : Object.keys(this.tasks)[0];
  }

  set task(name) {
    sessionStorage.setItem(TASK, name);
  }

  async refresh() {
    this.tasks = await call("tasks");
  }
}
