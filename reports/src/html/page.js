// Adds sorting and highlighting. Without it, the links still jump to their lines.
"use strict";
document.body.classList.add("interactive");

const comparison = document.getElementById("comparison");
const headings = [...comparison.tHead.rows[0].cells];
headings.forEach((heading, column) => {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const isNumber = heading.classList.contains("number");
    const current = heading.getAttribute("aria-sort");
    const descends = current ? current === "ascending" : isNumber;
    const order = (a, b) =>
      isNumber ? a.dataset.key - b.dataset.key : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const body = comparison.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => (descends ? -1 : 1) * order(a.cells[column], b.cells[column])));
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  });
});

const rowOf = (link) => document.getElementById(link.hash.slice(1));

function choose(row) {
  document.querySelectorAll(".chosen, .blocked-on").forEach((other) => other.classList.remove("chosen", "blocked-on"));
  row.classList.add("chosen");
  row.querySelectorAll("a.load").forEach((link) => rowOf(link).classList.add("blocked-on"));
}

document.addEventListener("click", ({ target }) => {
  const finding = target.closest(".findings a");
  const row = finding ? rowOf(finding) : target.closest("tr.wait");
  if (row) choose(row);
});
