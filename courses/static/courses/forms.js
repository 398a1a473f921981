// The browser's part in making forms idempotent. courses/common/idempotency.py is the server's.

export const createToken = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

// The cookie, not the page's copy: signing in again in another tab changes it.
export const getCsrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

// By form: its last body and that body's id. Only a consecutive repeat is a duplicate. A page stays open after a
// download, and sending A, B, then A again must not replay the response to A, which B may have invalidated.
let lastSubmissions = new WeakMap();
// A page restored by Back has its old CSRF token, so the server would take a deliberate second save for a duplicate.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) lastSubmissions = new WeakMap();
});
document.addEventListener("formdata", ({ formData, target }) => {
  // An exercise's form is serialized for every preview, and has its own token.
  if (!formData.has("csrfmiddlewaretoken") || target.closest("[data-draft-key]")) return;
  const body = new URLSearchParams(formData).toString();
  if (lastSubmissions.get(target)?.body !== body) lastSubmissions.set(target, { body, id: createToken() });
  formData.set("submission-id", lastSubmissions.get(target).id);
});

// The second click of a double click can land on the next page, on another row's button.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    const isPost = button?.type === "submit" && button.form?.method === "post";
    if (event.detail < 2 || !(isPost || button?.matches("[data-run], [data-another]"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
