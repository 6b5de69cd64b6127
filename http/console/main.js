// Signs in, and keeps the page up to date.
import { NotSignedIn, ask, session } from './api.js';
import { showCharts } from './charts.js';
import { byId } from './dom.js';
import { showLoaders } from './loaders.js';
import { followLog, forgetLog } from './log.js';
import { selected, showPlugins } from './plugins.js';
import { showUnloads } from './unloads.js';

const POLL_MS = 1000;

function showSignIn(problem) {
  session.token = null;
  byId('sign-in-problem').textContent = problem;
  byId('sign-in').hidden = false;
  byId('console').hidden = true;
}

async function refresh() {
  try {
    const [plugins, vm, unloads] = await Promise.all(['plugins', 'vm', 'unloads'].map((part) => ask('GET', `api/v1/${part}`)));
    if (!session.token) return;
    byId('sign-in').hidden = byId('offline').hidden = true;
    byId('console').hidden = false;
    byId('jvm').textContent = `${vm.jvm.name} ${vm.jvm.version}`;
    byId('jvm').title = vm.jvm.notices.join('\n');
    showPlugins(plugins);
    showCharts(vm, unloads);
    showLoaders(vm.loaders);
    showUnloads(unloads);
    await followLog(selected);
  } catch (error) {
    if (error instanceof NotSignedIn) return showSignIn(error.message);
    Object.assign(byId('offline'), { hidden: false, title: error.message });
    forgetLog();
  }
}

// One refresh at a time, each second and at once after a change.
async function poll() {
  for (;;) {
    const next = new Promise((resolve) => {
      const listening = new AbortController();
      const wake = () => resolve(listening.abort());
      addEventListener('changed', wake, { signal: listening.signal });
      setTimeout(wake, POLL_MS);
    });
    if (session.token && !document.hidden) await refresh();
    await next;
  }
}

function signIn(token) {
  if (!/^[!-~]+$/.test(token)) return showSignIn('A token is one word of printable ASCII.');
  session.token = token;
  dispatchEvent(new Event('changed'));
}

function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(null, '', location.pathname);
  signIn(token);
}

byId('sign-in-form').onsubmit = (event) => {
  event.preventDefault();
  signIn(byId('token').value.trim());
  byId('token').value = '';
};
byId('sign-out').onclick = () => showSignIn('');
addEventListener('hashchange', signInFromLink);
signInFromLink();
byId('sign-in').hidden = Boolean(session.token);
poll();
