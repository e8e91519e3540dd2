// Saves a chart as SVG or PNG. The file is the wide, light chart, whatever the screen shows.
for (const figure of document.querySelectorAll("figure")) {
  const svg = figure.querySelector(".wide svg");
  const name = [figure.closest("section")?.id, figure.dataset.name].filter(Boolean).join("-");
  const asUrl = () => "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
  const save = (href, extension) =>
    Object.assign(document.createElement("a"), { href, download: `${name}.${extension}` }).click();
  const savePng = async () => {
    const image = Object.assign(new Image(), { src: asUrl() });
    await image.decode();
    // Twice the size stays sharp on dense screens.
    const [width, height] = [2 * image.width, 2 * image.height];
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    save(canvas.toDataURL(), "png");
  };
  const tools = Object.assign(document.createElement("div"), { className: "tools" });
  tools.append(button("Save as SVG", () => save(asUrl(), "svg")), button("Save as PNG", savePng));
  figure.append(tools);
}
