// Requests to courses/authoring/builder/dispatch.py.

import { postForm } from "../editor/autosave.js";
import { messages, settings } from "./settings.js";
import { getValue } from "./store.js";

/** Never rejects: a failure is a result with `errors`. */
export async function postFields(url, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  try {
    const { ok, result } = await postForm(url, body);
    return ok ? result : { errors: [{ path: [], message: result.error }] };
  } catch {
    return { errors: [{ path: [], message: messages.unreachable }] };
  }
}

/** The server needs no exercise but `name`, unless that shares another's variants. */
function getDocument(section, name) {
  const exercise = section === "exercises" && getValue([section, name]);
  return exercise?.variants?.same_as ? getValue([]) : { ...getValue([]), exercises: exercise ? [exercise] : [] };
}

export async function runTask(task, section, name, fields = {}) {
  const request = JSON.stringify({ task, section, name, document: getDocument(section, name), ...fields });
  let result = await postFields(settings.urls.preview, { request });
  while (result.job) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    result = await postFields(settings.urls.preview, { job: result.job });
  }
  return result;
}

/** Returns a function that schedules `update`. At most one runs at a time, and the last request is never dropped. */
export function createScheduler(update, pane) {
  let timer;
  let isRunning = false;
  let isOutdated = false;
  async function runUpdates() {
    isOutdated = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isOutdated) {
        isOutdated = false;
        await update();
      }
    } finally {
      isRunning = false;
      pane.ariaBusy = String(timer !== null);
    }
  }
  return (delayMs = 0) => {
    clearTimeout(timer);
    pane.ariaBusy = "true";
    timer = setTimeout(() => {
      timer = null;
      runUpdates();
    }, delayMs);
  };
}
