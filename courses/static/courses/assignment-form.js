// The assignment form hides the fields that do not apply: those of unused pools, and those that an exam ignores.

const selects = [...document.querySelectorAll("select[data-pool-select]")];

function showUsedPools() {
  const usedPools = new Set(selects.map((select) => select.value));
  for (const field of document.querySelectorAll("[data-pool]")) field.hidden = !usedPools.has(field.dataset.pool);
}

selects.forEach((select) => select.addEventListener("change", showUsedPools));
showUsedPools();

const timeLimit = document.querySelector("[name=time_limit_minutes]");

function hideFieldsThatAnExamIgnores() {
  for (const name of ["late_days", "late_percent_per_day", "max_attempts", "counting", "shows_hints"]) {
    const input = timeLimit.form.elements[name];
    const field = input.closest(".field");
    // An invalid field stays visible, because it blocks saving.
    field.hidden = Boolean(timeLimit.value) && input.validity.valid && !field.querySelector(".errorlist");
  }
}

timeLimit.addEventListener("input", hideFieldsThatAnExamIgnores);
hideFieldsThatAnExamIgnores();
