// Each answer loads the next pair, so the second click of a double click would answer a pair that
// nobody has read. Mouse clicks are therefore ignored for this long after a page loads.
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
  // Repeats from a key that is held down are ignored, or they would answer the following pairs
  // unseen. Shortcuts with a modifier key are left to the browser.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input[type=search]")) return;
  // On a keyboard layout without Latin letters, a shortcut is recognised by the key's position.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  for (const button of document.querySelectorAll("button")) {
    if (button.getAttribute("aria-keyshortcuts") === letter.toLowerCase()) button.click();
  }
});

// Polls the server, and disables the answer buttons once a new run has replaced this page's run.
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
