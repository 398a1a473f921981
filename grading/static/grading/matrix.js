// A grid in front of the textarea that holds a matrix answer. The textarea is what the form sends, and the server is
// what reads it: the grid shows only text that is plainly rows of cells, and leaves all else as it was pasted.

const INITIAL_COLUMN_COUNT = 4; // the same for every question, so that it does not reveal the answer's width
const EMPTY_CELL = "?";
const PLAIN_CELL = /^(\?|[-−+]?\d*\.?\d+|[-−+]?\d+[,/]\d+)$/;

/** A spreadsheet copies an empty cell as nothing between two tabs or line breaks, so those are kept if there is room. */
function parsePastedCells(text, rowCount) {
  const lines = text.replace(/\n\s*$/, "").split("\n");
  const retainedLines = lines.length > rowCount ? lines.filter((line) => line.trim()) : lines;
  return retainedLines.map((line) => line.split("\t").flatMap((cell) => cell.trim().split(/\s+/)));
}

class MatrixAnswer extends HTMLElement {
  connectedCallback() {
    if (this.text) return;
    this.text = this.querySelector("textarea");
    this.rows = [...this.querySelectorAll("tbody tr")];
    this.cells = this.rows.map(() => []);
    this.maxColumns = Number(this.dataset.maxColumns);
    this.querySelector("[data-view=text] .matrix-tools").hidden = false;

    const grid = this.querySelector("table");
    grid.addEventListener("input", () => this.syncTextarea());
    grid.addEventListener("keydown", (event) => this.handleKeydown(event));
    grid.addEventListener("paste", (event) => this.handlePaste(event));
    this.addEventListener("click", (event) => this.handleAction(event.target.closest("[data-action]")?.dataset.action));
    // An event that does not bubble is neither typing nor the grid's: the page has restored a draft.
    this.text.addEventListener("input", (event) => {
      if (!event.bubbles) this.showView(this.fillGrid(this.text.value) ? "grid" : "text");
    });
    this.ensureColumnCount(INITIAL_COLUMN_COUNT);
    this.showView(this.fillGrid(this.text.value) ? "grid" : "text");
  }

  get width() {
    return this.cells[0].length;
  }

  handleAction(action) {
    if (action === "add-column") {
      this.ensureColumnCount(this.width + 1);
      this.cells[0].at(-1).focus();
    } else if (action === "use-text") {
      this.showView("text");
      this.text.focus();
    } else if (action === "use-grid") {
      // Text that the grid cannot show would otherwise be sent unseen.
      if (!this.fillGrid(this.text.value)) this.syncTextarea();
      this.showView("grid");
      this.cells[0][0].focus();
    }
  }

  showView(view) {
    for (const part of this.querySelectorAll("[data-view]")) part.hidden = part.dataset.view !== view;
  }

  ensureColumnCount(width) {
    while (this.width < Math.min(width, this.maxColumns)) {
      const column = this.width + 1;
      const heading = Object.assign(document.createElement("th"), { scope: "col", textContent: `[,${column}]` });
      this.querySelector("thead tr").append(heading);
      this.rows.forEach((row, index) => {
        const input = Object.assign(document.createElement("input"), { type: "text", autocomplete: "off", dir: "ltr" });
        input.spellcheck = false;
        input.ariaLabel = this.dataset.cellLabel.replace("{row}", index + 1).replace("{column}", column);
        row.insertCell().append(input);
        this.cells[index].push(input);
      });
    }
    this.querySelector("[data-action=add-column]").disabled = this.width === this.maxColumns;
  }

  /** Shows the text in the grid and returns true, if it is one line of plain cells for each row. */
  fillGrid(text) {
    const lines = text.trim() ? text.trim().split(/\s*\n\s*/).map((line) => line.split(/\s+/)) : [];
    const isPlain = lines.every((line) => line.length === lines[0].length && line.every((cell) => PLAIN_CELL.test(cell)));
    const isCsv = lines[0]?.length === 1 && text.includes(",");
    if (lines.length && (!isPlain || isCsv || lines.length !== this.rows.length || lines[0].length > this.maxColumns)) {
      return false;
    }
    this.ensureColumnCount(lines[0]?.length ?? 0);
    this.cells.forEach((row, r) => row.forEach((input, c) => (input.value = (lines[r]?.[c] ?? "").replace(EMPTY_CELL, ""))));
    return true;
  }

  syncTextarea() {
    const values = this.cells.map((row) => row.map((input) => input.value.replace(/\s/g, "")));
    const usedColumnCount = Math.max(...values.map((row) => row.findLastIndex(Boolean) + 1));
    const lines = values.map((row) => row.slice(0, usedColumnCount).map((value) => value || EMPTY_CELL).join(" "));
    this.setText(usedColumnCount ? lines.join("\n") : "");
  }

  setText(text) {
    this.text.value = text;
    this.text.dispatchEvent(new Event("input", { bubbles: true }));
  }

  handlePaste(event) {
    const pasted = event.clipboardData.getData("text");
    if (!/[\s[;]/.test(pasted.trim())) return;
    event.preventDefault();
    if (this.insertCells(parsePastedCells(pasted, this.rows.length), ...this.getCellPosition(event.target))) return;
    this.setText(pasted);
    if (!this.fillGrid(pasted)) this.handleAction("use-text");
  }

  /** Fills from the given cell, as a spreadsheet does, and returns true, if the lines are a plain block that fits. */
  insertCells(lines, row, column) {
    const width = lines[0].length;
    const isPlain = lines.every((line) => line.length === width && line.every((cell) => !cell || PLAIN_CELL.test(cell)));
    // "1,0" on each line is a column of decimals only beside other columns. Alone, it may be CSV.
    const isAlone = this.cells.every((inputs) => inputs.every((input, c) => c === column || !input.value));
    const isCsv = isAlone && width === 1 && lines.some(([cell]) => cell.includes(","));
    const top = width === 1 && lines.length === this.rows.length ? 0 : row; // a whole column fits in only one way
    if (!isPlain || isCsv || top + lines.length > this.rows.length || column + width > this.maxColumns) return false;
    this.ensureColumnCount(column + width);
    lines.forEach((line, r) => line.forEach((cell, c) => (this.cells[top + r][column + c].value = cell.replace(EMPTY_CELL, ""))));
    this.syncTextarea();
    return true;
  }

  getCellPosition(input) {
    const row = this.cells.findIndex((inputs) => inputs.includes(input));
    return [row, this.cells[row].indexOf(input)];
  }

  handleKeydown(event) {
    const input = event.target;
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.isComposing) return;
    const [row, column] = this.getCellPosition(input);
    if (event.key === " " && input.value && column === this.width - 1) this.ensureColumnCount(this.width + 1);
    const target = {
      ArrowUp: this.cells[row - 1]?.[column],
      ArrowDown: this.cells[row + 1]?.[column],
      ArrowLeft: input.selectionStart === 0 && this.cells[row][column - 1],
      ArrowRight: input.selectionEnd === input.value.length && this.cells[row][column + 1],
      " ": this.cells[row][column + 1],
      Enter: this.cells[row + 1]?.[0], // in the last row, Enter submits
    }[event.key];
    if (!target) return;
    event.preventDefault();
    target.focus();
    target.select();
  }
}

customElements.define("matrix-answer", MatrixAnswer);
