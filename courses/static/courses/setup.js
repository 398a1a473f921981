// Progressive enhancement of the course setup pages.

document.addEventListener("click", ({ target }) => {
  if (!("pickAll" in target.dataset)) return;
  const boxes = [...target.closest("details").querySelectorAll('[type="checkbox"]:not(:disabled)')];
  const checked = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = checked;
});

// A field inside a closed <details> cannot show its validation message.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

const timeZoneSelect = document.querySelector("select[data-own-zone]");
const browserTimeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (timeZoneSelect && [...timeZoneSelect.options].some((option) => option.value === browserTimeZone)) timeZoneSelect.value = browserTimeZone;
