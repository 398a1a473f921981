// Starts an exam without leaving the page, so that a wrong code costs one request. Starting twice is harmless.

import { getCsrfToken } from "./forms.js";

const form = document.getElementById("exam-start");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const request = {
    method: "POST",
    body: new URLSearchParams({ code: form.elements.code?.value ?? "" }),
    headers: { "HX-Request": "true", "X-CSRFToken": getCsrfToken() },
  };
  const result = await fetch(form.action, request).then((response) => response.json()).catch(() => ({ error: form.dataset.failed }));
  if (!result.error) return location.reload();
  Object.assign(form.querySelector(".notice"), { textContent: result.error, hidden: false });
});
