import { ask, pluginPath } from './api.js';
import { byId, clock, element, span } from './dom.js';

const KEPT_LINES = 1000;
let after = 0;
let followed = null;

// For when the host may have restarted, and counts its lines anew.
export function forgetLog() {
  after = 0;
}

// Shows the named plugin's new lines; those of all if `name` is null.
export async function followLog(name) {
  if (name !== followed) forgetLog();
  followed = name;
  byId('log-title').textContent = name === null ? 'Log of all plugins' : `Log of ${name}`;
  const lines = await ask('GET', `${name === null ? 'api/v1' : pluginPath(name)}/logs?after=${after}&limit=${KEPT_LINES}`);
  const log = byId('log');
  if (after === 0) log.replaceChildren();
  const atEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 4;
  for (const { sequence, time, plugin, level, text } of lines) {
    log.append(element('div', {}, span('quiet', `${clock(time)} `), span('series-0', `${plugin} `), span(level, text)));
    after = sequence;
  }
  while (log.childElementCount > KEPT_LINES) log.firstChild.remove();
  if (atEnd) log.scrollTop = log.scrollHeight;
}
