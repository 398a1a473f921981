// The lesson's contents: expanded on wide screens, with the current section highlighted.

const contents = document.querySelector(".contents details");
const links = [...(contents?.querySelectorAll("a") ?? [])];
const wideScreenQuery = matchMedia("(min-width: 66rem)");

function highlightCurrentSection() {
  const scrolledPastLinks = links.filter((link) => {
    const heading = document.getElementById(decodeURIComponent(link.hash.slice(1)));
    return heading.getBoundingClientRect().top < innerHeight / 3;
  });
  for (const link of links) link.ariaCurrent = link === scrolledPastLinks.at(-1) ? "location" : null;
}

if (contents) {
  contents.open = wideScreenQuery.matches;
  wideScreenQuery.addEventListener("change", () => (contents.open = wideScreenQuery.matches));
  addEventListener("scroll", highlightCurrentSection, { passive: true });
  highlightCurrentSection();
}
