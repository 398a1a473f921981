// Posts the signed deep linking response to the LMS: immediately, or from its frame if another window made the selection.

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 30 * 60 * 1000;
const DOUBLE_CLICK_MS = 1000;
const form = document.querySelector("form[data-answer]");
const opener = document.querySelector("[data-frame]");
let lastClickAt = -Infinity;
let isPolling = false;

async function pollForAnswer() {
  while (Date.now() < lastClickAt + POLL_TIMEOUT_MS) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const response = await fetch(opener.dataset.frame).catch(() => null);
    if (response?.status !== 200) continue;
    const { address, token } = await response.json();
    if (token) {
      form.action = address;
      form.elements.JWT.value = token;
      form.submit();
    }
    return;
  }
}

function handleClick(event) {
  // Two concurrent launches would compete for the platform's single-use message hint.
  if (event.detail > 1 || Date.now() - lastClickAt < DOUBLE_CLICK_MS) return event.preventDefault();
  lastClickAt = Date.now();
  if (isPolling) return;
  isPolling = true;
  pollForAnswer().finally(() => (isPolling = false));
}

if (opener) opener.addEventListener("click", handleClick);
else form?.submit();
