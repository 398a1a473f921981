// Sending answers. Each exercise has at most one pending request, which survives a reload and which a newer one replaces.

import { pendingRequests, saveDraft, serializeAnswer, submittedAnswers } from "./answer-state.js";
import { createToken } from "./forms.js";
import { serializeForm, fetchAndRender, pollUntilDone, settings, showError, trackLatestRequest } from "./requests.js";

// For this long after its verdict, an unchanged answer keeps its token, so a second click spends no attempt.
const DUPLICATE_WINDOW_MILLISECONDS = 5000;
// An older request is not resent automatically: the learner may have answered on another device since.
const MAX_RESUME_AGE_MILLISECONDS = 10 * 60 * 1000;
const sendQueues = new WeakMap();

export const waitUntilSent = (container) => sendQueues.get(container);

async function waitForVerdict(container, region) {
  await pollUntilDone(container, region, trackLatestRequest(container.querySelector('[data-region="result"]')));
  container.dispatchEvent(new Event("fitmark:marked", { bubbles: true }));
}

async function sendRequest(container, request) {
  // A request that has been replaced is not retried, but its response is still rendered.
  const isNeeded = () => pendingRequests.get(container) === request;
  const region = await fetchAndRender(container, request.url, new URLSearchParams(request.body), { isNeeded });
  if (isNeeded()) pendingRequests.delete(container);
  if (region) {
    container.dataset.latest = region.dataset.submission;
    submittedAnswers.set(container, request.answer);
    const expireToken = () => container.dataset.token === request.token && delete container.dataset.token;
    waitForVerdict(container, region).then(() => setTimeout(expireToken, DUPLICATE_WINDOW_MILLISECONDS));
  }
  saveDraft(container);
}

/** Requests go one at a time, so that an older answer cannot reach the server after a newer one. */
function enqueueRequest(container, request) {
  pendingRequests.set(container, request);
  saveDraft(container);
  container.querySelector("[data-submit]").setAttribute("aria-disabled", "true");
  const send = () => sendRequest(container, request);
  sendQueues.set(container, Promise.resolve(sendQueues.get(container)).then(send, send));
}

export function submitAnswer(container, isLateConfirmed) {
  const token = (container.dataset.token ??= createToken());
  const body = serializeForm(container.querySelector("form"));
  body.delete("csrfmiddlewaretoken");
  body.set("token", token);
  if (isLateConfirmed) body.set("confirm-late", "1");
  if (pendingRequests.get(container)?.body === body.toString()) return;
  const previousId = container.dataset.latest;
  // The URL identifies the question that was answered, which a correction may replace before a reload.
  const url = container.querySelector("form").getAttribute("action");
  enqueueRequest(container, { url, body: body.toString(), token, answer: serializeAnswer(container), previousId, createdAt: Date.now() });
}

/** After a page load: waits for a verdict that is due, and sends a request that the last page left pending. */
export function resumeSubmission(container) {
  const pendingRegion = container.querySelector("[data-poll]");
  if (pendingRegion) waitForVerdict(container, pendingRegion);
  const request = pendingRequests.get(container);
  if (!request || !container.querySelector("[data-submit]")) return void pendingRequests.delete(container);
  const hasArrived = request.previousId !== container.dataset.latest && request.answer === submittedAnswers.get(container);
  if (!hasArrived && Date.now() - request.createdAt < MAX_RESUME_AGE_MILLISECONDS) return enqueueRequest(container, request);
  pendingRequests.delete(container);
  saveDraft(container);
  if (!hasArrived) showError(container, settings.notSent);
}

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll("[data-draft-key]")].some((container) => pendingRequests.has(container))) event.preventDefault();
});
