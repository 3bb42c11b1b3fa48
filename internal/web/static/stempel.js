// Every page works without this file. It adds copy buttons and forms that answer while you type.

const TYPING_PAUSE_MS = 120;
const COPIED_MS = 1500;

const announcer = document.createElement("p");
announcer.className = "visually-hidden";
announcer.setAttribute("role", "status");
document.body.append(announcer);

// Browsers offer the clipboard only over HTTPS and on localhost.
if (navigator.clipboard) {
  document.documentElement.classList.add("can-copy");
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = button.closest("[data-copyable]").querySelector("pre, code");
  const outcome = await navigator.clipboard.writeText(source.textContent).then(() => "Copied", () => "Not copied");
  announcer.textContent = button.textContent = outcome;
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[aria-keyshortcuts='/']");
  if (search && event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.select();
  }
});

/**
 * @param {string} address
 * @param {RequestInit} request
 * @returns {Promise<DocumentFragment>}
 */
async function fetchFragment(address, request) {
  const answer = await fetch(address, { ...request, headers: { "Stempel-Fragment": "1" } });
  // A proxy's error page is no fragment.
  if (!answer.headers.has("Content-Security-Policy")) throw new Error(answer.statusText);
  const holder = document.createElement("template");
  holder.innerHTML = await answer.text();
  return holder.content;
}

/**
 * A form with data-live="ID" sends itself as it changes, to data-live-action or else its
 * action, and the answer fills the element with that id. A newer request ends the one before.
 * @param {HTMLFormElement} form
 */
function enliven(form) {
  const target = document.getElementById(form.dataset.live);
  let pending = new AbortController();
  let timer = 0;

  /** @param {AbortSignal} signal */
  async function refresh(signal) {
    const fields = new URLSearchParams(new FormData(form));
    const action = form.dataset.liveAction ?? form.getAttribute("action");
    if (form.method === "post") {
      return fetchFragment(action, { method: "POST", body: fields, signal });
    }
    const query = new URLSearchParams([...fields].filter(([, value]) => value !== "")).toString();
    const address = query ? `${action}?${query}` : action;
    history.replaceState(null, "", address);
    return fetchFragment(address, { signal });
  }

  /**
   * @param {Promise<DocumentFragment>} answer
   * @param {AbortSignal} signal
   * @param {Element[]} earlier the rows that this answer adds to
   */
  async function show(answer, signal, earlier = []) {
    const fragment = await answer.catch(unreachable);
    if (signal.aborted) return;
    const focused = document.activeElement;
    fragment.querySelector("[data-grows]")?.prepend(...earlier);
    target.replaceChildren(fragment);
    if (target.contains(focused)) focused.focus({ preventScroll: true });
    target.removeAttribute("aria-busy");
    if (resume(signal)) return;
    announcer.textContent = target.querySelector("[data-announce]")?.textContent ?? "";
    target.dispatchEvent(new Event("refreshed", { bubbles: true }));
  }

  /**
   * An answer that ran out of time has the address of its rest.
   * @param {AbortSignal} signal
   * @returns {boolean}
   */
  function resume(signal) {
    const rest = target.querySelector("[data-rest]")?.dataset.rest;
    if (rest) show(fetchFragment(rest, { signal }), signal, [...target.querySelectorAll("[data-grows] > *")]);
    return Boolean(rest);
  }

  resume(pending.signal);
  form.addEventListener("input", () => {
    pending.abort();
    clearTimeout(timer);
    const { signal } = (pending = new AbortController());
    target.setAttribute("aria-busy", "true");
    timer = setTimeout(() => show(refresh(signal), signal), TYPING_PAUSE_MS);
  });
}

/** @returns {HTMLElement} */
function unreachable() {
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.setAttribute("role", "alert");
  notice.textContent = "The registry did not answer. Try again.";
  return notice;
}

document.querySelectorAll("form[data-live]").forEach(enliven);
