const identity = (node) => node.getAttribute("href") ?? node.getAttribute("data-action");

function patchChildren(node, next) {
  const wanted = [...next.childNodes];
  while (node.childNodes.length > wanted.length) node.lastChild.remove();
  wanted.forEach((child, at) => {
    const old = node.childNodes[at];
    if (!old) node.append(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (old.nodeType === Node.TEXT_NODE) old.data === child.data || (old.data = child.data);
    else if (!old.isEqualNode(child)) {
      for (const name of old.getAttributeNames()) child.hasAttribute(name) || name === "open" || old.removeAttribute(name);
      for (const { name, value } of child.attributes) old.setAttribute(name, value);
      patchChildren(old, child);
    }
  });
}

/** Changes only what differs, so that the focus, the selection and every scroll position stay. */
export function patch(page, parts) {
  const focused = page.contains(document.activeElement) ? identity(document.activeElement) : null;
  const next = page.cloneNode();
  next.append(...parts);
  patchChildren(page, next);
  // Rows move, and the focus has to move with its link or button.
  if (focused !== null && identity(document.activeElement) !== focused) {
    document.activeElement.blur();
    [...page.querySelectorAll("a, button")].find((node) => identity(node) === focused)?.focus({ preventScroll: true });
  }
}
