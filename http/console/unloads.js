import { ask } from './api.js';
import { action, badge, byId, bytes, classCount, clock, element, render, span } from './dom.js';

// Finding chains walks the heap, so polling does not ask for them, and those once found are kept here.
const chainsById = new Map();

function describe(report) {
  return element('div', { className: 'report' },
    element('div', { className: 'row' }, badge(report.outcome), element('strong', {}, report.plugin),
      `version ${report.version}, ${report.reason}`,
      span('push quiet', clock(report.time))),
    span('quiet', `${classCount(report.classes)} · ${bytes(report.freedBytes)} freed · ${report.durationMs.toFixed(1)} ms`),
    element('ul', { hidden: !report.actions.length },
      ...report.actions.map(({ verb, kind, detail }) => element('li', {}, `${verb} ${kind}: ${detail}`))),
    ...report.chains.map((chain) => element('ol', { className: 'chain' }, ...chain.map((step) => element('li', {}, step)))));
}

export function showUnloads(reports) {
  for (const report of reports) {
    if (report.chains.length) chainsById.set(report.id, report.chains);
    report.chains = chainsById.get(report.id) ?? [];
  }
  byId('find-chains').disabled = !reports.some((report) => report.outcome === 'pinned');
  render(byId('unloads'), reports, () =>
    (reports.length ? reports.map(describe) : [element('p', { className: 'empty' }, 'Nothing has been unloaded yet.')]));
}

byId('find-chains').onclick = action(async () => showUnloads(await ask('GET', 'api/v1/unloads?chains=true')));
