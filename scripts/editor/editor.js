// The source of grading/static/grading/codemirror.js. Rebuild with scripts/build-editor.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { r } from "@codemirror/legacy-modes/mode/r";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { StyleModule } from "style-mod";

// In a document CodeMirror writes a <style> element, which a strict content security policy blocks. In a root that has
// no <head> it adopts a constructed style sheet, which the policy allows.
const headlessDocument = {
  ownerDocument: document,
  get adoptedStyleSheets() {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets) {
    document.adoptedStyleSheets = sheets;
  },
};
const mountStyles = StyleModule.mount;
StyleModule.mount = (_root, modules) => mountStyles(headlessDocument, modules);

const LANGUAGES = {
  python: [pythonLanguage, indentUnit.of("    ")],
  r: [StreamLanguage.define(r), indentUnit.of("  ")],
};

// Tab is left unbound, so that it always moves the focus on.
export function createEditor({ parent, code, language, readOnly, attributes, onChange, onRun, extensions = [] }) {
  return new EditorView({
    parent,
    doc: code,
    extensions: [
      extensions,
      LANGUAGES[language] ?? [],
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of(attributes),
      keymap.of([
        ...["Ctrl-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (onRun(), true) })),
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });
}
