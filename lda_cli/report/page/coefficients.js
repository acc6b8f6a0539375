// What each topic says about the response.

function coefficientsView() {
  const { response, classes, centre, values } = report.coefficients;
  const chart = html("div");

  function show(row) {
    const levels = ticks(Math.min(centre, ...row), Math.max(centre, ...row), 6);
    const [low, high] = [levels[0], levels.at(-1)];
    const place = scale(low, high, 0, 100);
    const ruler = html("div", { class: "ruler note" }, levels.map((level) =>
      html("span", { style: { left: `${place(level)}%` } }, figure(level))));
    chart.replaceChildren(html("ol", { class: "bars axis" },
      html("li", { "aria-hidden": true }, html("span"), ruler, html("span")),
      ALL_TOPICS.toSorted((a, b) => row[b] - row[a]).map((id) => html("li", {},
        topicLink(id), bar(row[id] - centre, high - centre, low - centre), html("span", { class: "number" }, figure(row[id]))))));
  }

  show(values[0]);
  const onchange = (event) => show(values[event.target.selectedIndex]);
  const choice = classes.length > 0 && html("label", {}, "Class ",
    html("select", { onchange }, classes.map((name) => html("option", {}, name))));
  return card(["Topics and ", isolated(response)],
    classes.length
      ? "How much each topic speaks for the chosen class or against it, in log-odds."
      : ["The prediction of ", isolated(response), " for a document made of one topic alone. ",
        `The line is the corpus's average, ${figure(centre)}.`],
    choice, chart);
}
