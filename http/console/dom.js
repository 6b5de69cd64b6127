// Builds the page from nodes, never from markup, so that plugins' names and output stay text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const span = (className, ...children) => element('span', { className }, ...children);

const TONES = { running: 'good', freed: 'good', failed: 'bad', 'set-aside': 'bad', pinned: 'bad' };
export const badge = (state) => span(`badge ${TONES[state] ?? 'warn'}`, state);

// Leaves the container alone while `data` is the same, so that a text selection in it survives polling.
const shown = new WeakMap();
export function render(container, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(container) === key) return;
  shown.set(container, key);
  container.replaceChildren(...build(data));
}

export function bytes(count) {
  if (count === null) return '–';
  const unit = Math.min(3, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${(count / 1024 ** unit).toFixed(unit ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][unit]}`;
}

export const count = (number) => (number === null ? '–' : number.toLocaleString('en'));
export const classCount = (number) => `${count(number)} ${number === 1 ? 'class' : 'classes'}`;
export const clock = (time) => new Date(time).toLocaleTimeString('en-GB');
export const versionName = ({ number, label }) => (label ? `${number} (${label})` : `${number}`);

let fade;
// Good news fades; bad news stays until it is clicked.
export function notify(text, tone = 'good') {
  const notice = Object.assign(byId('notice'), { textContent: text, className: tone, hidden: false });
  notice.onclick = () => { notice.hidden = true; };
  clearTimeout(fade);
  if (tone === 'good') fade = setTimeout(notice.onclick, 4000);
}

// An event handler that reports the outcome of `work`, and then has the page refreshed.
export const action = (work) => async (event) => {
  event.preventDefault();
  try {
    const news = await work(event);
    if (news) notify(news);
  } catch (error) {
    notify(error.message, 'bad');
  }
  dispatchEvent(new Event('changed'));
};
