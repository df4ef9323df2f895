// Places the nodes and edges of a graph, away from the page's thread.

import { Graph, layout } from "@dagrejs/dagre";

/** @param {{x?: number, y?: number}} point */
const pair = ({ x = 0, y = 0 }) => [x, y];

/** @param {MessageEvent<{sizes: [number, number][], edges: [from: number, to: number, labelWidth: number][]}>} event */
function place({ data: { sizes, edges } }) {
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: 24, ranksep: 26, marginx: 16, marginy: 16 });
  const nodes = sizes.map(([width, height]) => ({ width, height, x: 0, y: 0 }));
  const routes = edges.map(([, , width]) => ({ width, height: 12, labelpos: "c", x: 0, y: 0, points: [] }));
  nodes.forEach((node, nth) => graph.setNode(String(nth), node));
  edges.forEach(([from, to], nth) => graph.setEdge(String(from), String(to), routes[nth], String(nth)));
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  postMessage({
    size: [width, height],
    nodes: nodes.map(pair),
    edges: routes.map((route) => ({ points: route.points.map(pair), label: pair(route) })),
  });
}

addEventListener("message", place);
