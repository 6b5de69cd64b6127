// Stacked area charts of the last minutes, with a mark at each unload.
import { byId, bytes, count, element, span } from './dom.js';

const SHORTEST_MS = 10_000;
const LONGEST_MS = 300_000;
const samples = [];

function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const sum = (layers) => layers.reduce((total, layer) => total + layer.usedBytes, 0);

// With `zoom` the axis starts just below the lowest value, as one plugin is a small part of the whole.
function draw(container, layersOf, zoom, note) {
  const now = samples.at(-1).time;
  const start = Math.min(samples[0].time, now - SHORTEST_MS);
  const totals = samples.map((sample) => sum(layersOf(sample.vm)));
  const [least, most] = [Math.min(...totals), Math.max(...totals)];
  const margin = Math.max((most - least) / 4, 16 * 1024);
  const [bottom, top] = zoom ? [Math.max(0, least - margin), most + margin] : [0, most * 1.1 + 1];
  const x = (time) => (100 * (time - start)) / (now - start);
  const y = (value) => Math.min(100, (100 * (top - value)) / (top - bottom));
  const edge = (depth) => samples.map(({ time, vm }) => `${x(time)},${y(sum(layersOf(vm).slice(0, depth)))}`);

  const layers = layersOf(samples.at(-1).vm);
  const areas = layers.map((_, i) =>
    shape('polygon', { class: `series-${i % 5}`, points: [...edge(i + 1), ...edge(i).reverse()].join(' ') }));
  const marks = samples.filter((sample) => sample.unloaded).map(({ time }) =>
    shape('line', { x1: x(time), x2: x(time), y1: 0, y2: 100 }));
  const legend = layers.map((layer, i) =>
    span('', span(`series-${i % 5}`, '■ '), `${layer.name} ${bytes(layer.usedBytes)}`));
  container.replaceChildren(
    element('div', { className: 'row quiet' }, `${bytes(bottom)} to ${bytes(top)}, last ${Math.round((now - start) / 1000)} s`,
      span('push', note)),
    shape('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true }, ...areas, ...marks),
    element('div', { className: 'row' }, ...legend, span('push bad', marks.length ? '┊ unload' : '')));
}

let lastUnload;
export function showCharts({ loaders, ...vm }, unloads) {
  const newest = unloads[0]?.id ?? 0;
  samples.push({ time: Date.now(), vm, unloaded: newest > lastUnload });
  lastUnload = newest;
  while (samples[0].time < Date.now() - LONGEST_MS) samples.shift();

  draw(byId('method-area'), (each) => [{ name: 'Class metadata', usedBytes: each.methodAreaBytes }], true,
    `${count(vm.classes.loaded)} classes, ${count(vm.classes.unloaded)} unloaded`);
  draw(byId('heap'), (each) => each.spaces.filter((space) => space.heap), false,
    `${count(vm.collectors.reduce((total, collector) => total + collector.collections, 0))} collections`);
}
