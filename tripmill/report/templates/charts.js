/* Bar charts, in the page's own type and colours. */

const PLOT_OPTIONS = { displayModeBar: false, showTips: false, doubleClick: false };
const CLEAR = "rgba(0,0,0,0)";

function drawChart(element) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  const axis = { fixedrange: true, automargin: true, ticklabelstandoff: 4 };
  const tallest = Math.max(...data.flatMap((series) => series.y));
  const house = {
    font: { family: getComputedStyle(element).fontFamily, size: 12, color: "#5c6776" },
    margin: { l: 0, r: 0, t: 8, b: 0 },
    paper_bgcolor: CLEAR,
    plot_bgcolor: CLEAR,
    barmode: "stack",
    bargap: data[0].x.length < 5 ? 0.6 : 0.18,
    hovermode: "x unified",
    hoverlabel: { bgcolor: "#fff", bordercolor: "#e2e5e9" },
    showlegend: false,
    xaxis: { ...axis, type: "category", tickangle: 0, showspikes: false, title: { standoff: 8, font: { size: 12 } } },
    yaxis: { ...axis, gridcolor: "#eceef1", zerolinecolor: "#c9cfd7", nticks: 5, tickformat: ",~r", rangemode: "nonnegative" },
  };
  if (tallest <= 3) house.yaxis.dtick = 1;
  const labelsThatFit = element.clientWidth / (8 + 6.5 * Math.max(...data[0].x.map((label) => label.length)));
  house.xaxis.dtick = Math.ceil(data[0].x.length / labelsThatFit);
  const size = { width: element.clientWidth, height: element.clientHeight };
  Plotly.react(element, data, { ...layout, ...size, template: { layout: house } }, PLOT_OPTIONS);
}
