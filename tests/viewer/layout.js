// Lists what is cut off, out of reach or printed over something else on the page.
() => {
  const faults = [];
  const name = (element) => `${element.id || element.className || element.tagName} "${element.textContent.slice(0, 30)}"`;
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const scrolls = (element) => ["auto", "scroll"].includes(getComputedStyle(element).overflowY);

  const root = document.documentElement;
  if (root.scrollWidth > innerWidth || root.scrollHeight > innerHeight) faults.push("the page scrolls");
  for (const element of shown("body *:not(option, datalist, wbr)")) {
    const box = element.getBoundingClientRect();
    if (!box.width || !box.height) continue;
    let scroller = element.parentElement;
    while (scroller && !scrolls(scroller)) scroller = scroller.parentElement;
    if (box.left < -1 || box.right > innerWidth + 1 || (!scroller && (box.top < -1 || box.bottom > innerHeight + 1))) faults.push(`off the page: ${name(element)}`);
    // A fold lists names for as long as they fit, and a track is drawn to scale.
    if (element.matches(".fold, .track, .track *, #marks, #marks *, #lanes, input, select")) continue;
    const clipped = !scrolls(element) && getComputedStyle(element).overflowY === "hidden" && element.scrollHeight > element.clientHeight + 1;
    if (element.clientWidth && (element.scrollWidth > element.clientWidth + 1 || clipped)) faults.push(`cut off: ${name(element)}`);
  }
  for (const selector of ["body > *", "header > :not([popover])", "#tools > *", "#transport > *", "main > :not(canvas, #notice)", "nav > *", "#marks > *"]) {
    const boxes = shown(selector).map((element) => [element, element.getBoundingClientRect()]);
    boxes.forEach(([one, a], at) => boxes.slice(at + 1).forEach(([other, b]) => overlap(a, b) && faults.push(`${name(one)} overlaps ${name(other)}`)));
  }
  return faults;
};
