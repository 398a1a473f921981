// Files in an answer. A chosen file is uploaded at once, and the form holds only a JSON list of references to files,
// so drafts, retries and autosave treat it as any other field.

import { createWarning, sendHttpRequest } from "./requests.js";

/** By form: a promise of whether its uploads succeeded, while any is in progress. */
const pendingUploads = new Map();

const getField = (widget) => widget.querySelector("[data-files]");
const getFiles = (widget) => JSON.parse(getField(widget).value || "[]");
const showStatus = (widget, ...nodes) => widget.querySelector(".file-status").replaceChildren(...nodes);

function setFiles(widget, files) {
  getField(widget).value = files.length ? JSON.stringify(files) : "";
  getField(widget).dispatchEvent(new Event("input", { bubbles: true }));
}

function renderFiles(widget) {
  const list = widget.querySelector(".attached-files");
  if (list.dataset.value === getField(widget).value) return;
  list.dataset.value = getField(widget).value;
  list.replaceChildren(...getFiles(widget).map(({ id, filename }) => {
    const { remove: label } = widget.dataset;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: label });
    button.ariaLabel = `${label}: ${filename}`;
    button.addEventListener("click", ({ detail: clickCount }) => {
      // The second click of a double click would hit the button of the next file.
      if (clickCount > 1) return;
      setFiles(widget, getFiles(widget).filter((file) => file.id !== id));
      showStatus(widget);
      widget.querySelector('[type="file"]').focus();
    });
    const item = document.createElement("li");
    item.append(Object.assign(document.createElement("bdi"), { textContent: filename }), button);
    return item;
  }));
}

/** Returns the reason if the file is rejected. A file replaces one of the same name, or the only one. */
async function uploadFile(widget, file) {
  const { maxBytes, maxCount, tooLarge, tooMany, failed } = widget.dataset;
  const getOtherFiles = () => getFiles(widget).filter(({ filename }) => maxCount > 1 && filename !== file.name);
  if (file.size > maxBytes) return tooLarge;
  if (getOtherFiles().length >= maxCount) return tooMany;
  const body = new FormData();
  body.set("part", widget.closest("[data-part]").dataset.part);
  body.set("file", file);
  const { url, query } = widget.closest("[data-url]").dataset;
  const result = await sendHttpRequest(`${url}upload/${query}`, body).then((response) => response.json()).catch(() => ({}));
  if (!result.id) return result.problem ?? failed;
  setFiles(widget, [...getOtherFiles(), result]);
  return null;
}

async function uploadFiles(widget, files) {
  showStatus(widget, widget.dataset.uploading);
  const warnings = [];
  for (const file of files) {
    const problem = await uploadFile(widget, file);
    if (problem) warnings.push(createWarning(`${file.name}: ${problem}`));
  }
  showStatus(widget, ...warnings);
  return !warnings.length;
}

document.addEventListener("change", async ({ target }) => {
  if (!target.matches('.file-answer [type="file"]')) return;
  const { form } = target;
  const files = [...target.files];
  // Choosing the same file again, after editing it, must fire another event.
  target.value = "";
  const upload = Promise.resolve(pendingUploads.get(form) ?? true)
    .then(async (hasSucceeded) => (await uploadFiles(target.closest(".file-answer"), files)) && hasSucceeded);
  pendingUploads.set(form, upload);
  await upload;
  if (pendingUploads.get(form) === upload) pendingUploads.delete(form);
});

// Submit, Run and the end of an exam wait for the uploads in progress, and are cancelled if one fails.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-submit], [data-run], #exam-finish button");
  const uploads = [...pendingUploads].filter(([form]) => [form.id, "exam-finish"].includes(button?.form?.id));
  if (!uploads.length) return;
  event.preventDefault();
  event.stopPropagation();
  if ((await Promise.all(uploads.map(([, upload]) => upload))).every(Boolean)) button.click();
}, true);

// Capturing, because the event of a restored draft does not bubble.
document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-files]")) renderFiles(target.closest(".file-answer"));
}, true);

addEventListener("beforeunload", (event) => {
  if (pendingUploads.size) event.preventDefault();
});

const renderAllFiles = () => document.querySelectorAll(".file-answer").forEach(renderFiles);
document.addEventListener("fitmark:changed", renderAllFiles);
renderAllFiles();
