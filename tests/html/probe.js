// Measures each frame of the harness once it has loaded, and leaves the answers in the title.
function overlap(a, b) {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
}

function spoiledLabels(svg) {
  const edge = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const outside = (box) => box.left < edge.left - 1 || box.right > edge.right + 1 || box.top < edge.top - 2 || box.bottom > edge.bottom + 2;
  return labels
    .filter(([, box]) => outside(box) || labels.some(([, other]) => other !== box && overlap(box, other)))
    .map(([text]) => text);
}

function measure(frame) {
  const page = frame.contentDocument;
  const figures = [...page.querySelectorAll("svg")];
  return {
    name: frame.title,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    figures: figures.filter((svg) => svg.getBoundingClientRect().height > 40 && svg.ariaLabel).length,
    spoiled: figures.flatMap(spoiledLabels),
    ran: Boolean(frame.contentWindow.ran),
  };
}

addEventListener("load", () => {
  document.title = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
});
