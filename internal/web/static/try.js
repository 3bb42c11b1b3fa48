// Keeps the editor's gutter in step with the text and the verdict, and the address with the draft.

const form = document.querySelector("form.try");
const editor = document.getElementById("draft");
const gutter = form.querySelector(".editor-gutter");
const verdict = document.getElementById("verdict");
let drawn = "";

function drawGutter() {
  const tones = new Map();
  for (const { dataset } of verdict.querySelectorAll("[data-line]")) {
    if (tones.get(Number(dataset.line)) !== "bad") tones.set(Number(dataset.line), dataset.tone);
  }
  const lineCount = editor.value.split("\n").length;
  // Laying out thousands of numbers again is too slow for each key.
  const wanted = JSON.stringify([lineCount, ...tones]);
  if (wanted === drawn) return;
  drawn = wanted;
  const parts = [];
  let plain = "";
  for (let line = 1; line <= lineCount; line++) {
    if (tones.has(line)) {
      const mark = document.createElement("mark");
      mark.className = tones.get(line);
      mark.textContent = line;
      parts.push(plain, mark);
      plain = "\n";
    } else {
      plain += `${line}\n`;
    }
  }
  gutter.replaceChildren(...parts, plain);
  editor.rows = lineCount + 1;
}

editor.addEventListener("input", drawGutter);

verdict.addEventListener("refreshed", () => {
  drawGutter();
  // A failed check leaves the last address, which still holds most of the draft.
  if (verdict.querySelector("[name=seen]")) {
    history.replaceState(null, "", verdict.querySelector(".shared-link a")?.href ?? form.action);
  }
});

verdict.addEventListener("click", (event) => {
  const place = event.target.closest("[data-line]");
  if (!place) return;
  event.preventDefault();
  const lines = editor.value.split("\n");
  const line = Math.min(Number(place.dataset.line), lines.length);
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  // A column counts characters, and a selection UTF-16 units.
  const caret = start + [...lines[line - 1]].slice(0, place.dataset.column - 1).join("").length;
  editor.setSelectionRange(caret, caret);
  editor.focus({ preventScroll: true });
  const frame = editor.parentElement;
  frame.scrollTop = (line - 1) * parseFloat(getComputedStyle(editor).lineHeight) - frame.clientHeight / 2;
  frame.scrollIntoView({ block: "nearest" });
});

// Going back, a browser restores what was typed beside the verdict on an older text.
addEventListener("pageshow", () => {
  if (editor.value !== editor.defaultValue) editor.dispatchEvent(new Event("input", { bubbles: true }));
});
