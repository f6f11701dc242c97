const { tests, palette } = JSON.parse(document.getElementById("data").textContent);
const choice = document.getElementById("test");
const slider = document.getElementById("round");

function showRound() {
  const test = tests[choice.selectedIndex];
  const round = test.rounds[slider.value];
  const last = slider.value === slider.max;
  document.querySelectorAll("svg.graph").forEach((graph, side) => {
    for (const vertex of graph.querySelectorAll("[data-vertex]")) {
      const v = Number(vertex.dataset.vertex);
      const colour = round.colours[side][v];
      vertex.querySelector("circle").style.fill = palette[colour % palette.length];
      vertex.querySelector(".class").textContent = colour + 1;
      vertex.classList.toggle("marked", last && test.witnesses[side].includes(v));
    }
    for (const edge of graph.querySelectorAll("[data-edge]")) {
      edge.classList.toggle("marked", last && test.peripheral[side].includes(edge.dataset.edge));
    }
  });
  const verdict = !last ? "Not told apart yet" : test.sentence ? `Told apart: ${test.sentence}` : "Not told apart";
  document.getElementById("number").textContent = round.number;
  document.getElementById("status").textContent = `Classes: ${round.classes.join(" and ")}. ${verdict}.`;
}

function showTest() {
  slider.max = tests[choice.selectedIndex].rounds.length - 1;
  slider.value = slider.max;
  showRound();
}

choice.addEventListener("change", showTest);
slider.addEventListener("input", showRound);
choice.selectedIndex = Math.max(0, tests.findIndex((test) => test.sentence));
showTest();
