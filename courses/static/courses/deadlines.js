// When a deadline passes, an open page fetches its assignment's state again. The forms are left as they are.

import { updateSubmitButton } from "./requests.js";

const CHECK_INTERVAL_MILLISECONDS = 1000;
const RETRY_DELAY_MILLISECONDS = 10_000;
// Spreads a class's requests, which would otherwise compete with the last submissions.
const jitterMilliseconds = Math.random() * 3000;
// The device's own clock may be wrong.
const clockOffsetMilliseconds = document.body.dataset.serverTime * 1000 - Date.now();

function hasCutoffPassed() {
  const serverTime = Date.now() + clockOffsetMilliseconds;
  // data-cutoff is the last second that is on time.
  const isPast = ({ dataset }) => (Number(dataset.cutoff) + 1) * 1000 + jitterMilliseconds < serverTime;
  return [...document.querySelectorAll("[data-cutoff]")].some(isPast);
}

async function refreshState() {
  const html = await fetch(location.href, { redirect: "error" }).then((response) => response.text()).catch(() => "");
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const exercises = [...document.querySelectorAll(".exercise[data-draft-key]")];
  for (const selector of ["#assignment-state", ...exercises.map(({ id }) => `#${CSS.escape(id)} [data-region="attempts"]`)]) {
    const updated = template.content.querySelector(selector);
    if (updated) document.querySelector(selector)?.replaceChildren(...updated.childNodes);
  }
  exercises.forEach(updateSubmitButton);
}

/** Polls the clock, because a single long timer does not run while the device sleeps. */
export async function watchCutoffs() {
  if (hasCutoffPassed()) await refreshState();
  if (!document.querySelector("[data-cutoff]")) return;
  setTimeout(watchCutoffs, hasCutoffPassed() ? RETRY_DELAY_MILLISECONDS : CHECK_INTERVAL_MILLISECONDS);
}
