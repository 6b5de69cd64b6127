// The table of plugins, and all that can be done to the selected one.
import { ask, pluginPath, send, upload } from './api.js';
import { action, badge, byId, bytes, count, element, notify, render, versionName } from './dom.js';
import { applySettings, showSettings } from './settings.js';

const SHOWN_BODY_CHARACTERS = 100_000;
export let selected = null;

function select(name) {
  selected = name;
  byId('call-result').hidden = true;
}

function figures({ calls, classes, threads, memory }) {
  const mean = calls.total ? `${((1000 * calls.seconds) / calls.total).toFixed(2)} ms` : '–';
  return [count(calls.total), count(calls.errors), mean, count(classes), count(threads), bytes(memory.liveBytes)];
}

// The rows stay while only figures change, so that a click or the keyboard's focus is not lost to polling.
function showTable(plugins) {
  const body = byId('plugins');
  render(body, plugins.map(({ name }) => name), (names) => names.map((name) =>
    element('tr', { onclick: action(() => select(name === selected ? null : name)) },
      element('td', {}, element('button', { className: 'link' }, name)), element('td'), element('td'),
      ...Array.from({ length: 6 }, () => element('td', { className: 'number' })))));
  [...body.rows].forEach((row, index) => {
    const plugin = plugins[index];
    row.classList.toggle('selected', plugin.name === selected);
    render(row.cells[1], plugin.state, (state) => [badge(state)]);
    [versionName(plugin.version), ...figures(plugin)].forEach((text, i) => render(row.cells[i + 2], text, () => [text]));
  });
}

function showDetail(plugin) {
  byId('detail').hidden = !plugin;
  if (!plugin) return;
  const [previous] = plugin.history;
  byId('detail-name').textContent = plugin.name;
  byId('detail-summary').textContent = [plugin.handler, ...plugin.providers, bytes(plugin.version.jarBytes),
    `sha256 ${plugin.version.sha256.slice(0, 12)}`].filter(Boolean).join(' · ');
  byId('detail-problem').textContent = plugin.problem ?? '';
  byId('call').hidden = !plugin.handler;
  byId('execute').hidden = !plugin.providers.length;
  byId('rollback').disabled = !previous;
  byId('rollback').textContent = previous ? `Roll back to ${versionName(previous)}` : 'Roll back';
  showSettings(plugin);
}

export function showPlugins(plugins) {
  const current = plugins.find(({ name }) => name === selected);
  if (!current) selected = null;
  const wanted = byId('filter').value.toLowerCase();
  byId('no-plugins').hidden = plugins.length > 0;
  showTable(plugins.filter(({ name }) => name.toLowerCase().includes(wanted)));
  showDetail(current);
}

const running = (plugin) => `${plugin.name}: version ${versionName(plugin.version)} is ${plugin.state}`;

async function deploy(files) {
  const news = [];
  for (const file of files) {
    const progress = (done) => notify(`${file.name}: ${Math.round(100 * done)}% uploaded`, 'quiet');
    const plugin = await upload(file, progress).catch((error) => {
      throw new Error([...news, `${file.name}: ${error.message}`].join('\n'));
    });
    news.push(running(plugin));
  }
  return news.join('\n');
}

async function call() {
  const method = byId('call-method').value;
  const base = new URL(`p/${encodeURIComponent(selected)}/`, location.href).href;
  const url = new URL(base + byId('call-path').value.replace(/^\//, '')).href;
  if (!url.startsWith(base)) throw new Error('The path leaves the plugin.');
  const started = performance.now();
  const response = await send(method, url, method === 'GET' ? undefined : byId('call-body').value);
  const body = (await response.text()).slice(0, SHOWN_BODY_CHARACTERS);
  const status = response.type === 'opaqueredirect' ? 'A redirect' : response.status;
  Object.assign(byId('call-result'), {
    hidden: false,
    textContent: `${status} in ${(performance.now() - started).toFixed(0)} ms\n${body}`,
  });
}

byId('filter').oninput = action(() => {});
byId('call').onsubmit = action(call);
byId('execute').onclick = action(() => ask('GET', `execute?pluginName=${encodeURIComponent(selected)}`));
byId('rollback').onclick = action(async () => running(await ask('POST', `${pluginPath(selected)}/rollback`)));
byId('configure').onsubmit = action(async () => {
  await applySettings((patch) => ask('PATCH', `${pluginPath(selected)}/config`, patch));
  return 'The settings are applied.';
});
byId('unload').onclick = action(async () => {
  if (!confirm(`Unload ${selected}, and forget its versions and settings?`)) return '';
  const report = await ask('DELETE', pluginPath(selected));
  return `${report.plugin} is unloaded: ${report.outcome}`;
});

byId('choose').onclick = () => byId('file').click();
byId('file').onchange = action(({ target }) => deploy([...target.files]).finally(() => { target.value = ''; }));
document.body.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add('dropping');
};
document.body.ondragleave = () => document.body.classList.remove('dropping');
document.body.ondrop = action(({ dataTransfer }) => {
  document.body.classList.remove('dropping');
  return deploy([...dataTransfer.files]);
});
