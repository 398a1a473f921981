// Site-wide behaviour: times in the user's time zone, the theme, confirmations, and regions that scroll by keyboard.

import { deleteOtherUsersDrafts } from "./drafts.js";
import "./forms.js";

const root = document.documentElement;
const dateTimeFormat = new Intl.DateTimeFormat(root.lang === "en" ? getEnglishLocale() : root.lang, {
  year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

function getEnglishLocale() {
  return navigator.languages.find((language) => /^en-[A-Z]{2}$/.test(language)) ?? "en-GB";
}

function enhancePage() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.textContent = dateTimeFormat.format(new Date(time.dateTime));
    time.removeAttribute("data-local");
  }
  // A formula does not break across lines, so one that is wider than a phone gets a line that scrolls.
  const formulas = [...document.querySelectorAll('math:not([display="block"])')];
  formulas.forEach((math) => math.classList.remove("too-wide"));
  const getAvailableWidth = (math) => math.closest("p, li, div, h3, summary, body").clientWidth;
  const tooWide = formulas.filter((math) => math.getBoundingClientRect().width > getAvailableWidth(math));
  tooWide.forEach((math) => math.classList.add("too-wide"));
  for (const region of document.querySelectorAll('.table-scroll, pre, math[display="block"], math.too-wide')) {
    if (region.scrollWidth > region.clientWidth || region.scrollHeight > region.clientHeight + 8) region.tabIndex = 0;
  }
}

function showTheme() {
  for (const button of document.querySelectorAll("[data-set-theme]")) {
    button.setAttribute("aria-pressed", button.dataset.setTheme === root.dataset.theme);
  }
}

document.addEventListener("click", ({ target }) => {
  const theme = target.closest("[data-set-theme]")?.dataset.setTheme;
  if (!theme) return;
  root.dataset.theme = theme;
  document.cookie = `theme=${theme}; path=/; max-age=31536000; samesite=lax`;
  showTheme();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if ("signOut" in event.target.dataset) deleteOtherUsersDrafts(null);
});

for (const name of ["htmx:afterSettle", "fitmark:changed", "toggle"]) document.addEventListener(name, enhancePage, true);
let resizeTimer;
addEventListener("resize", () => {
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(enhancePage, 250);
});
document.fonts.ready.then(enhancePage);
enhancePage();
showTheme();
// Not on a signed-out page: a user whose session has expired needs their drafts after signing in again.
if (document.body.dataset.user) deleteOtherUsersDrafts(document.body.dataset.user);
document.querySelector(".staff-bar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
