// The countdown. It only displays the server's clock: every response gives the remaining time again.

import { sendHttpRequest } from "./requests.js";

export const bar = document.getElementById("exam");
const POLL_INTERVAL_MILLISECONDS = 30_000;
// Random, so that a class whose time ends together does not ask at the same instant.
const EXPIRED_POLL_DELAY_MILLISECONDS = 500 + Math.random() * 9500;
const WARNING_MILLISECONDS = 5 * 60 * 1000;
const timer = bar.querySelector('[role="timer"]');

// `performance.now()` ignores changes of the device's clock. Counting from when the request was sent makes the
// countdown end no later than the server's deadline.
let syncedAt = performance.getEntriesByType("navigation")[0]?.requestStart ?? 0;
let deadline = syncedAt + bar.dataset.remaining * 1000;
let polledAt = syncedAt;
let hasEnded = false;

export const getRemainingMilliseconds = () => Math.max(0, deadline - performance.now());

export function syncClock(remainingSeconds, sentAt) {
  if (sentAt < syncedAt) return;
  syncedAt = polledAt = sentAt;
  deadline = sentAt + remainingSeconds * 1000;
  if (hasEnded === (remainingSeconds === 0)) return;
  hasEnded = !hasEnded;
  bar.dispatchEvent(new Event(hasEnded ? "fitmark:exam-ended" : "fitmark:exam-reopened"));
}

async function pollClock() {
  const sentAt = (polledAt = performance.now());
  const result = await sendHttpRequest(bar.dataset.clockUrl, undefined, AbortSignal.timeout(POLL_INTERVAL_MILLISECONDS)).then((response) => response.json()).catch(() => null);
  if (result) syncClock(result.remaining, sentAt);
}

function formatDuration(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  const [minutesPart, secondsPart] = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
  return `${Math.floor(seconds / 3600)}:${minutesPart}:${secondsPart}`;
}

function updateClock() {
  const remaining = getRemainingMilliseconds();
  timer.textContent = formatDuration(remaining);
  const isEnding = remaining < WARNING_MILLISECONDS;
  if (isEnding !== bar.classList.contains("is-ending")) {
    bar.classList.toggle("is-ending", isEnding);
    bar.querySelector("[data-announcement]").textContent = isEnding ? bar.dataset.ending : "";
  }
  const pollAt = remaining ? polledAt + POLL_INTERVAL_MILLISECONDS : Math.max(polledAt, deadline) + EXPIRED_POLL_DELAY_MILLISECONDS;
  if (performance.now() > pollAt) pollClock();
}

// The timer may not have advanced while the device slept.
document.addEventListener("visibilitychange", () => document.hidden || pollClock());
setInterval(updateClock, 250);
updateClock();
