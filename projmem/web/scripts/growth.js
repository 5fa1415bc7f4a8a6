// How many of the memories existed on each day.

function roundCeiling(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  const steps = [1, 2, 3, 4, 6, 8, 10].map((step) => step * magnitude);
  return steps.find((step) => step >= value && step % 2 === 0);
}

function growthChart() {
  const days = [...grouped(memories.filter(createdDay), (memory) => [createdDay(memory)])]
    .map(([day, group]) => ({ day, added: group.length }))
    .sort((a, b) => compareText(a.day, b.day));
  if (!days.length) return el("p.muted", null, "No memory has a date.");
  let total = 0;
  for (const point of days) point.total = total += point.added;

  const end = Math.max(timeOf(today), timeOf(days.at(-1).day)) + DAY;
  const start = Math.min(timeOf(days[0].day) - DAY, end - 7 * DAY);
  const ceiling = roundCeiling(total);
  const x = (day) => ((timeOf(day) - start) / (end - start)) * 100;
  const steps = `M0 100${days.map((point) => `H${x(point.day)}V${100 - (point.total / ceiling) * 100}`).join("")}H100`;

  const overview = `${memoriesCounted(total)} saved since ${wholeDate.format(timeOf(days[0].day))}`;
  const caption = el("figcaption", null, overview);
  function readOut({ clientX, currentTarget }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const time = start + ((clientX - left) / width) * (end - start);
    const reached = days.findLast((point) => timeOf(point.day) <= time)?.total ?? 0;
    caption.textContent = `${memoriesCounted(reached)} by ${wholeDate.format(time)}`;
  }
  const picture = svg("svg", {
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": overview,
  });
  picture.append(
    svg("path", { class: "area", d: `${steps}V100Z` }),
    svg("path", { class: "line", d: steps }),
  );
  const level = (share) =>
    el("span.level", { style: { bottom: percent(share) } }, el("span", null, number(ceiling * share)));
  return el(
    "figure.growth",
    null,
    el(
      "div.plot",
      { onpointermove: readOut, onpointerleave: () => (caption.textContent = overview) },
      [0, 0.5, 1].map(level),
      picture,
    ),
    dateAxis(dateTicks(start, end, 4)),
    caption,
  );
}
