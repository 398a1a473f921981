// The source of grading/static/grading/codemirror-source.js, the authors' editor. Rebuild with scripts/build-editor.
import { autocompletion } from "@codemirror/autocomplete";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

import { createEditor } from "./editor.js";

export { startCompletion } from "@codemirror/autocomplete";

const LANGUAGES = { yaml: yamlLanguage, markdown: markdownLanguage };

// `complete` takes the text before the cursor, and returns null or { prefix, options }.
export function createSourceEditor({ complete, ...options }) {
  function findCompletions({ state, pos, explicit }) {
    const result = complete(state.sliceDoc(0, pos), explicit);
    return result && { from: pos - result.prefix.length, options: result.options };
  }
  const extensions = [
    LANGUAGES[options.language] ?? [],
    lintGutter(),
    autocompletion({ override: [findCompletions], icons: false }),
    keymap.of(searchKeymap),
  ];
  return createEditor({ ...options, extensions, readOnly: false, onRun() {} });
}

export function getLineRange(editor, lineNumber) {
  const { doc } = editor.state;
  const line = doc.line(Math.min(Math.max(lineNumber, 1), doc.lines));
  return { from: line.to - line.text.trimStart().length, to: line.to };
}

export function showIssues(editor, issues) {
  const diagnostics = issues.map(({ line, message }) => ({ ...getLineRange(editor, line), severity: "error", message }));
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}
