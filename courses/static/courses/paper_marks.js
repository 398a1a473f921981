// Enter and the arrow keys move within a column, as in a spreadsheet. Leaving with unsaved marks asks first.
const form = document.querySelector("[data-mark-grid]");

function moveFocus(input, rowStep) {
  const cell = input.closest("td");
  const rows = cell.closest("tbody").rows;
  for (let index = cell.parentElement.sectionRowIndex + rowStep; rows[index]; index += rowStep) {
    const next = rows[index].cells[cell.cellIndex].querySelector("input[type=text]");
    if (next) {
      next.focus();
      next.select();
      return;
    }
  }
}

if (form) {
  const inputs = [...form.querySelectorAll("input[type=text]")];
  let isSubmitting = false;
  form.querySelector("[aria-invalid]")?.focus();
  form.addEventListener("submit", () => (isSubmitting = true));
  form.addEventListener("keydown", (event) => {
    const rowStep = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (rowStep && inputs.includes(event.target)) {
      event.preventDefault();
      moveFocus(event.target, rowStep);
    }
  });
  addEventListener("beforeunload", (event) => {
    if (!isSubmitting && inputs.some((input) => input.value !== input.nextElementSibling.value)) event.preventDefault();
  });
}
