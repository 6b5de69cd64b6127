// Requests to the host. The token stays in this tab's session storage; there is no cookie for another site to ride on.

export const session = {
  get token() { return sessionStorage.getItem('jarhost-token'); },
  set token(value) {
    if (value) sessionStorage.setItem('jarhost-token', value); else sessionStorage.removeItem('jarhost-token');
  },
};

export class NotSignedIn extends Error {}

export const pluginPath = (name) => `api/v1/plugins/${encodeURIComponent(name)}`;

export function send(method, path, body) {
  return fetch(path, { method, body, redirect: 'manual', headers: { Authorization: `Bearer ${session.token}` } });
}

function reply(status, type, text) {
  if (status === 401) throw new NotSignedIn('The host did not accept that token.');
  const value = type?.includes('json') ? JSON.parse(text) : text;
  if (status >= 400) throw new Error(value.detail ?? text);
  return value;
}

export async function ask(method, path, body) {
  const response = await send(method, path, body);
  return reply(response.status, response.headers.get('Content-Type'), await response.text());
}

// fetch() cannot report an upload's progress.
export async function upload(file, onProgress) {
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.open('PUT', pluginPath(file.name));
    request.setRequestHeader('Authorization', `Bearer ${session.token}`);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = resolve;
    request.onerror = () => reject(new Error('the upload was cut off'));
    request.send(file);
  });
  return reply(request.status, request.getResponseHeader('Content-Type'), request.responseText);
}
