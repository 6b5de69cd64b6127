// The form that edits one plugin's settings and limits.
import { byId, element } from './dom.js';

const LIMITS = ['timeoutMs', 'memoryBytes', 'threads'];
let shownFor;
let original = {};

// A stored secret arrives as {secret: true}, and stays as it is unless something is typed over it.
function addRow(key, value) {
  const stored = typeof value === 'object';
  const name = element('input', { className: 'key', value: key, placeholder: 'Key', ariaLabel: 'Key', required: true, readOnly: stored });
  const text = element('input', {
    className: 'value grow', value: stored ? '' : value, type: stored ? 'password' : 'text',
    placeholder: stored ? 'unchanged' : 'Value', ariaLabel: 'Value', autocomplete: 'off',
  });
  const secret = element('input', { className: 'secret', type: 'checkbox', checked: stored, disabled: stored });
  const row = element('div', { className: 'row' }, name, text, element('label', {}, secret, ' secret'),
    element('button', { type: 'button', ariaLabel: 'Remove', onclick: () => row.remove() }, '×'));
  secret.onchange = () => { text.type = secret.checked ? 'password' : 'text'; };
  // An input drops line breaks, so a value that was not edited must not be sent back.
  const shown = text.value;
  row.change = () => (name.value === key && text.value === shown && secret.checked === stored
    ? undefined : { value: text.value, secret: secret.checked });
  byId('settings').append(row);
  return name;
}

// Refills the form only when the host's values differ from those shown, so that polling keeps what is being typed.
export function showSettings({ name, config, limits }) {
  for (const limit of LIMITS) byId(`limit-${limit}`).placeholder = limits[limit];
  const key = JSON.stringify([name, config]);
  if (key === shownFor) return;
  shownFor = key;
  original = config.settings;
  byId('settings').replaceChildren();
  for (const [setting, value] of Object.entries(original)) addRow(setting, value);
  for (const limit of LIMITS) byId(`limit-${limit}`).value = config.limits[limit] ?? '';
}

function settingsPatch() {
  const removed = Object.keys(original).map((key) => [key, null]);
  const kept = [...byId('settings').children].map((row) => [row.querySelector('.key').value, row.change()]);
  return {
    settings: Object.fromEntries([...removed, ...kept]),
    limits: Object.fromEntries(LIMITS.map((limit) => [limit, byId(`limit-${limit}`).valueAsNumber || null])),
  };
}

// Afterwards the form is filled afresh, unless polling has already done so and more may have been typed.
export async function applySettings(send) {
  const before = shownFor;
  await send(JSON.stringify(settingsPatch()));
  if (shownFor === before) shownFor = undefined;
}

byId('add-setting').onclick = () => addRow('', '').focus();
