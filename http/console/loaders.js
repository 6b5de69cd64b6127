import { byId, classCount, element, render, span } from './dom.js';

function branch(loaders, children, parent) {
  return element('ul', {}, ...(children.get(parent) ?? []).map((index) => {
    const { name, plugin, classes, unloaded } = loaders[index];
    return element('li', {}, element(plugin === name ? 'strong' : 'span', {}, name),
      span('quiet', ` ${classCount(classes)} `), unloaded ? span('badge warn', 'unloaded, not collected') : '',
      branch(loaders, children, index));
  }));
}

export function showLoaders(all) {
  render(byId('loaders'), all, (loaders) => {
    const children = new Map();
    loaders.forEach(({ parent }, index) => {
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent).push(index);
    });
    return [branch(loaders, children, null)];
  });
}
