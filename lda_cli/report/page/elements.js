// The data, and the pieces that every view is built from. Text only ever becomes text nodes.

const report = JSON.parse(document.getElementById("data").textContent);
const topics = report.topics;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      for (const [key, setting] of Object.entries(value)) element.style.setProperty(key, setting);
    } else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(3).filter((child) => child != null && child !== false));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const grouping = new Intl.NumberFormat("en");
const count = (number) => grouping.format(number);
const figure = (number) => String(Number(number.toPrecision(Math.abs(number) < 100 ? 3 : 4))).replace(/^-/, "−");
const fixed = (number) => number.toFixed(2).replace(/^-/, Math.abs(number) < 0.005 ? "" : "−");
function percent(share) {
  if (share > 0 && share < 0.00005) return "<0.01%";
  return `${(100 * share).toFixed(share >= 0.0995 || share === 0 ? 0 : share >= 0.00995 ? 1 : 2)}%`;
}
/** A document's or a group's value for a topic: a proportion, or a signed coordinate. */
const amount = report.signed ? figure : percent;
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);
const smallest = (numbers) => numbers.reduce((least, each) => Math.min(least, each), 0);

const HINTS = {
  share: "How much of the corpus it accounts for",
  coherence: "How often its top words share a document, from −1 to 1",
  exclusivity: "How much its top words are its own, from 0 to 1",
};

const isolated = (text) => html("bdi", {}, text);
const note = (...text) => html("p", { class: "note" }, text);
const badge = (id) => html("span", { class: "badge" }, String(id));
const address = (id) => `#topic-${id}`;
const label = (id, words = 3) =>
  topics[id].name || topics[id].telling.slice(0, words).map((rank) => topics[id].top[rank]).join(", ");
const card = (title, explanation, ...content) =>
  html("section", { class: "card" }, html("h2", {}, title), note(explanation), content);
const topicLink = (id) =>
  html("a", { class: "topic-link", href: address(id), title: topics[id].top.join(", ") },
    badge(id), isolated(label(id)));

/** Fills `parent` a page at a time, and gives the button that adds the next page. */
function paged(parent, items, render, size = 100) {
  const button = html("button", { class: "more", type: "button", onclick: () => add() });
  function add() {
    const start = parent.childElementCount;
    parent.append(...items.slice(start, start + size).map((item) => render(item)));
    const left = items.length - parent.childElementCount;
    button.textContent = `Show more (${count(left)} left)`;
    button.hidden = left === 0;
  }
  parent.replaceChildren();
  add();
  return button;
}

addEventListener("beforeprint", () => {
  for (const button of document.querySelectorAll(".more")) while (!button.hidden) button.click();
});
