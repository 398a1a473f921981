// The outline page: menus close like menus, and choosing a file uploads it.

const getOpenMenu = () => document.querySelector("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  if (!getOpenMenu()?.contains(target)) getOpenMenu()?.removeAttribute("open");
});

document.addEventListener("keydown", ({ key }) => {
  const menu = getOpenMenu();
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("change", ({ target }) => {
  if ("submitOnChange" in target.dataset && target.value) target.form.requestSubmit();
});

const movedButton = document.getElementById(decodeURIComponent(location.hash.slice(1)));
if (movedButton?.matches("button")) {
  (movedButton.disabled ? movedButton.parentElement.querySelector("summary") : movedButton).focus();
}
