// HTTP requests for exercises. A response is a list of HTML fragments, each of which replaces one `data-region`.

import { getCsrfToken } from "./forms.js";

export const settings = document.getElementById("answering").dataset;
export const UNAVAILABLE_STATUSES = [502, 503, 504];
const RETRY_MILLISECONDS = [500, 1000, 2000, 4000];
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const latestRequestIds = new WeakMap();

/** Returns a predicate that is true until a newer request starts for `element`. */
export function trackLatestRequest(element) {
  const requestId = Symbol();
  latestRequestIds.set(element, requestId);
  return () => latestRequestIds.get(element) === requestId;
}

export function sendHttpRequest(url, body, signal) {
  body?.delete("csrfmiddlewaretoken");
  const headers = { "HX-Request": "true", "X-CSRFToken": getCsrfToken() };
  return fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual", signal });
}

export const serializeForm = (form) => new URLSearchParams(new FormData(form));

export const createWarning = (message) => Object.assign(document.createElement("p"), { className: "notice warn", textContent: message });

export function showError(container, message) {
  const region = container.querySelector('[data-region="problem"]');
  if (region.textContent === message) return;
  region.replaceChildren(...(message ? [createWarning(message)] : []));
}

/** Retries until the server responds. A submit is idempotent, because it carries a token. */
async function fetchWithRetry(container, url, body, isNeeded) {
  for (let retryCount = 0; container.isConnected && isNeeded(); retryCount++) {
    try {
      const response = await sendHttpRequest(url, body);
      if (!UNAVAILABLE_STATUSES.includes(response.status)) return { response, html: await response.text() };
    } catch {
      // Network error: retry.
    }
    showError(container, settings.offline);
    await sleep(RETRY_MILLISECONDS[retryCount] ?? RETRY_MILLISECONDS.at(-1));
  }
  return null;
}

/** Sends a request, renders its response unless a newer request supersedes it, and returns the first region. */
export async function fetchAndRender(container, url, body, { isCurrent = () => true, isNeeded = isCurrent } = {}) {
  const result = await fetchWithRetry(container, url, body, isNeeded);
  if (!result || !isCurrent()) return null;
  const template = document.createElement("template");
  template.innerHTML = result.html;
  const regions = [...template.content.children].filter((element) => element.dataset.region);
  const failure = result.response.type === "opaqueredirect" ? settings.signedOut : settings.failed;
  showError(container, regions.length ? "" : failure);
  for (const region of regions) {
    const target = container.querySelector(`[data-region="${region.dataset.region}"]`);
    // Screen readers must not announce an unchanged poll response.
    if (!body && region.dataset.poll) return region;
    target.replaceChildren(...region.childNodes);
    htmx.process(target);
  }
  updateSubmitButton(container);
  container.dispatchEvent(new Event("fitmark:changed", { bubbles: true }));
  return result.response.ok ? regions[0] : null;
}

export function updateSubmitButton(container) {
  container.querySelector("[data-submit]")?.setAttribute("aria-disabled", Boolean(container.querySelector("[data-rejected]")));
}

/** Polls while `region` reports that its job is pending. */
export async function pollUntilDone(container, region, isCurrent) {
  while (region?.dataset.poll) {
    region = await fetchAndRender(container, region.dataset.poll, undefined, { isCurrent });
    if (region?.dataset.poll) await sleep(1000);
  }
}
