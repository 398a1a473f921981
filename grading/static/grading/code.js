// Turns each <textarea data-editor="python|r"> into a code editor when it approaches the viewport.
// The textarea remains the form's field: edits reach it with an `input` event, and an `input` event on it reaches the editor.
const editors = new Map();
let bundle;

function runCode(textarea) {
  textarea.form?.querySelector("[data-run]")?.click();
}

function getAriaAttributes(textarea) {
  return {
    "aria-label": textarea.labels[0]?.textContent.trim() ?? textarea.getAttribute("aria-label"),
    "aria-describedby": textarea.getAttribute("aria-describedby") ?? "",
    tabindex: "0",
  };
}

async function mountEditor(textarea) {
  const { createEditor } = await (bundle ??= import("./codemirror.js"));
  if (editors.has(textarea) || !textarea.isConnected) return;
  const parent = document.createElement("div");
  parent.className = "code-editor";
  const wasFocused = document.activeElement === textarea;
  textarea.after(parent);
  const editor = createEditor({
    parent,
    code: textarea.value,
    language: textarea.dataset.editor,
    readOnly: textarea.readOnly || textarea.matches(":disabled"),
    attributes: getAriaAttributes(textarea),
    onRun: () => runCode(textarea),
    onChange(code) {
      if (textarea.value === code) return;
      textarea.value = code;
      textarea.dispatchEvent(new Event("input", { bubbles: true }));
    },
  });
  editors.set(textarea, editor);
  if (wasFocused) {
    editor.dispatch({ selection: { anchor: textarea.selectionStart, head: textarea.selectionEnd } });
    editor.focus();
  }
  textarea.hidden = true;
}

const viewportObserver = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => mountEditor(entry.target)),
  { rootMargin: "200px" },
);

function observeTextareas(root) {
  root.querySelectorAll("textarea[data-editor]").forEach((textarea) => viewportObserver.observe(textarea));
}

new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]).filter((node) => node instanceof Element);
  added.filter((node) => !node.closest(".code-editor")).forEach((node) => observeTextareas(node.parentElement ?? node));
  for (const [textarea, editor] of editors) {
    if (textarea.isConnected) continue;
    editor.destroy();
    editors.delete(textarea);
  }
}).observe(document.documentElement, { childList: true, subtree: true });
observeTextareas(document);

function syncEditor(textarea) {
  const editor = editors.get(textarea);
  if (editor && editor.state.doc.toString() !== textarea.value) {
    // A distinct userEvent makes this a separate undo step.
    const changes = { from: 0, to: editor.state.doc.length, insert: textarea.value };
    editor.dispatch({ changes, userEvent: "input.restore" });
  }
}

// Capturing, so that an event which does not bubble is handled too.
document.addEventListener("input", (event) => syncEditor(event.target), true);

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea[data-editor]")) {
    event.preventDefault();
    runCode(event.target);
  }
});

document.addEventListener("click", (event) => {
  const pane = event.target.closest("[data-restore-starter]")?.closest(".code-pane");
  if (!pane) return;
  const textarea = pane.querySelector("textarea");
  textarea.value = textarea.dataset.starter;
  textarea.dispatchEvent(new Event("input", { bubbles: true }));
  (editors.get(textarea) ?? textarea).focus();
});
