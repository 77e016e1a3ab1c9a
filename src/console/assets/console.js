// Every page works without this script. It adds progress, printing and keys.

/** The call screen's keys, in the order of the answers. */
const ANSWER_KEYS = ["KeyY", "KeyN", "KeyU"];
const WRONG = 1;
const REFRESH_MILLISECONDS = 1000;

/**
 * Sends a file with a progress bar, and keeps it chosen if the answer is the same page.
 * @param {HTMLFormElement} form
 */
function upload(form) {
  const progress = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
  const request = new XMLHttpRequest();
  request.upload.onprogress = (event) => {
    if (event.loaded < event.total) progress.value = event.loaded / event.total;
    else progress.removeAttribute("value");
  };
  request.onload = () => showAnswer(form, request);
  request.onerror = () => form.submit();
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
  progress.parentElement?.removeAttribute("hidden");
  form.querySelector("button")?.setAttribute("disabled", "");
}

/**
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 */
function showAnswer(form, request) {
  const page = request.responseXML;
  if (!page?.querySelector("main")) return form.submit();
  const file = /** @type {Element} */ (form.querySelector("[type=file]"));
  page.querySelector(`form[action="${form.getAttribute("action")}"] [type=file]`)?.replaceWith(file);
  document.body.replaceWith(page.body);
  if (request.responseURL !== form.action) history.replaceState(null, "", request.responseURL);
  window.scrollTo(0, 0);
}

/** Fetches the page's live part again, for as long as it says that it is changing. */
function keepFresh() {
  if (!document.querySelector("[data-live]")) return;
  setTimeout(() => {
    const request = new XMLHttpRequest();
    request.onloadend = () => {
      const [shown, fresh] = [document.getElementById("live"), request.responseXML?.getElementById("live")];
      if (fresh && !shown?.querySelector("details[open]")) shown?.replaceWith(fresh);
      keepFresh();
    };
    request.open("GET", location.href);
    request.responseType = "document";
    request.send();
  }, REFRESH_MILLISECONDS);
}

/**
 * Answers the question that has the focus. The keys go by position, so they work on an Odia layout too.
 * @param {KeyboardEvent} event
 */
function answerByKey(event) {
  const control = /** @type {HTMLInputElement} */ (event.target);
  const question = control.closest(".question");
  if (!question || event.ctrlKey || event.altKey || event.metaKey) return;
  const controls = question.querySelectorAll("input");
  const answer = control.type === "radio" ? ANSWER_KEYS.indexOf(event.code) : -1;
  if (answer < 0 && event.key !== "Enter") return;
  event.preventDefault();
  if (answer >= 0) controls[answer].checked = true;
  const following = /** @type {HTMLElement} */ (question.nextElementSibling);
  const next = answer === WRONG ? controls[controls.length - 1] : following.querySelector("input");
  (next || following).focus();
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.enctype === "multipart/form-data") {
    event.preventDefault();
    upload(form);
  }
});
document.addEventListener("keydown", answerByKey);
for (const button of document.querySelectorAll("[data-print]")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => window.print());
}
if (!document.querySelector("[autofocus]")) {
  /** @type {HTMLElement | null} */ (document.querySelector(".question input"))?.focus();
}
document.querySelector(".menu [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
keepFresh();
