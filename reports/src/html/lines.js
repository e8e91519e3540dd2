// Chooses lines, shows what they wait for and where they come from, and copies them. The address holds the choice, as
// in #k0-44 or #k0-44..49, so that it can be shared and the browser's Back works.
{
  const bar = Object.assign(document.createElement("div"), { className: "tools bar", hidden: true });
  document.body.append(bar);
  const lineOf = (row) => Number(row.cells[0].textContent);
  const rowsOf = (section) => [...section.querySelectorAll("tr.line")];
  const mark = (rows, name) => rows.forEach((row) => row.classList.add(name));
  const clear = () =>
    document.querySelectorAll(".chosen, .blocked-on, .related").forEach((row) => {
      row.classList.remove("chosen", "blocked-on", "related");
    });
  let chosen = [];
  // The wait that a link to a load was followed from.
  let origin = null;

  // Within its own pane only, so that the page stays where it is.
  function reveal(row) {
    const pane = row.closest(".code");
    pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  }

  function relate(section, keys, pane) {
    const rows = [...section.querySelectorAll(`${pane} [data-source]`)].filter((row) => keys.includes(row.dataset.source));
    mark(rows, "related");
    rows.slice(0, 1).forEach(reveal);
  }

  function copier(name, text) {
    const copy = async ({ target }) => {
      const done = await navigator.clipboard?.writeText(text).then(() => true, () => false);
      target.textContent = done ? "Copied" : "The browser refused";
    };
    return button(name, copy);
  }

  function showChoice() {
    clear();
    const [, id, first, last = first] = location.hash.match(/^#(k\d+)-(\d+)(?:\.\.(\d+))?$/) ?? [];
    const section = id && document.getElementById(id);
    chosen = section ? rowsOf(section).filter((row) => lineOf(row) >= first && lineOf(row) <= last) : [];
    bar.hidden = !chosen.length;
    if (bar.hidden) return;
    mark(chosen, "chosen");
    const loads = chosen.flatMap((row) => [...row.querySelectorAll("a.load")]);
    mark(loads.map((link) => document.getElementById(link.hash.slice(1))), "blocked-on");
    relate(section, chosen.map((row) => row.dataset.source), ".source");
    const name = first === last ? `Line ${first}` : `Lines ${first}-${last}`;
    const code = chosen.map((row) => row.querySelector(".text").textContent + "\n").join("");
    bar.replaceChildren(name, copier("Copy lines", code), copier("Copy link", location.href));
    if (origin && origin.hash !== location.hash) {
      bar.append(Object.assign(document.createElement("a"), { href: origin.hash, textContent: `Back to line ${origin.line}` }));
    }
  }

  function choose(row, isExtended) {
    const section = row.closest("section");
    const others = isExtended ? chosen.filter((other) => section.contains(other)) : [];
    const lines = [row, ...others].map(lineOf);
    const [first, last] = [Math.min(...lines), Math.max(...lines)];
    history.replaceState(null, "", `#${section.id}-${first}${last > first ? `..${last}` : ""}`);
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    const [row, link] = [target.closest("tr.line"), target.closest("a")];
    const source = target.closest(".source tr[data-source]");
    if (row) {
      choose(row, shiftKey);
      origin = link ? { hash: location.hash, line: lineOf(row) } : null;
      showChoice();
    } else if (source) {
      clear();
      bar.hidden = true;
      mark([source], "chosen");
      relate(source.closest("section"), [source.dataset.source], ".code:not(.source)");
    } else if (link) {
      origin = null;
    }
  });
  // Shift would otherwise select the text between the two rows.
  document.addEventListener("mousedown", (event) => event.shiftKey && event.target.closest("tr.line") && event.preventDefault());
  const follow = () => {
    showChoice();
    chosen[0]?.scrollIntoView({ block: "center" });
  };
  addEventListener("hashchange", follow);
  follow();
}
