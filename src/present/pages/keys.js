// The second click of a double click arrives on the next page, which nobody has read yet.
const SETTLING_MS = 350;
const POLL_MS = 3000;
const loaded = performance.now();
let isSent = false;

addEventListener("click", (event) => {
  if (!event.isTrusted || !event.target.closest("button[name=answer]")) return;
  const isByMouse = event.detail > 0;
  if (event.detail > 1 || (isByMouse && performance.now() - loaded < SETTLING_MS)) event.preventDefault();
});

addEventListener("submit", (event) => {
  if (isSent) event.preventDefault();
  isSent = true;
});
addEventListener("pageshow", () => (isSent = false));

addEventListener("keydown", (event) => {
  // A key that is held down must not decide the pairs that follow unseen.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input[type=search]")) return;
  // Where a layout has no Latin letters, a key goes by its place.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  for (const button of document.querySelectorAll("button")) {
    if (button.getAttribute("aria-keyshortcuts") === letter.toLowerCase()) button.click();
  }
});

async function watchForNewRun() {
  const reply = await fetch("./edition").catch(() => null);
  if (reply?.ok && (await reply.text()) !== document.body.dataset.edition) {
    document.getElementById("replaced").hidden = false;
    document.querySelectorAll("button[name=answer]").forEach((button) => (button.disabled = true));
  } else {
    setTimeout(watchForNewRun, POLL_MS);
  }
}
setTimeout(watchForNewRun, POLL_MS);
