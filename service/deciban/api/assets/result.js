// What Execute gave, for a person: the summary, the warnings, the picture, and buttons that save them.

import { isTable, useStore } from "./request.js";

const SUFFIXES = {
  "application/json": "json",
  "image/svg+xml": "svg",
  "image/png": "png",
  "text/html": "html",
  "text/csv": "csv",
};
const SAVES = [
  { label: "Save the report", format: "html" },
  { label: "Save the picture (PNG)", format: "png" },
  { label: "Save the picture (SVG)", format: "svg" },
];
const ROWS_SHOWN = 20;
const ERRORS_SHOWN = 5;
/** Showing a table's rows asks the question again, so a longer table is only saved. */
const MOST_ROWS_FETCHED = 50_000;

/** Everything that the user can edit in an operation. */
const inputsOf = (system, path) => [
  system.oas3Selectors.requestBodyValue(path, "post"),
  JSON.stringify(system.specSelectors.parameterValues([path, "post"]).filter(Boolean)),
  system.tablesSelectors.chosen(path),
];
const inputsAtExecute = new Map();
/** For each path, the request that its response answers. The store's own changes as soon as Execute is pressed. */
const exchanges = new Map();
let responsesSoFar = 0;

/** The same request again, with its key, for another form of its answer. */
async function fetchAs(request, path, format) {
  const url = new URL(request.url);
  if (!isTable(path)) url.pathname += format === "html" ? "/report" : "/plot";
  if (isTable(path) || format !== "html") url.searchParams.set("format", format);
  const headers = { ...request.headers, accept: "*/*" };
  const response = await fetch(url, { method: "POST", headers, body: request.body });
  if (response.ok) return response.blob();
  throw new Error(parsed(await response.text())?.detail ?? `The service answered ${response.status}.`);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Such as hospitals-pool-report.html, or deciban-compare-paired.png. */
function fileName(request, path, format) {
  const stem = request.body instanceof File ? request.body.name.replace(/\.[^.]*$/, "") : "deciban";
  const question = path.replace(/\/(table|plot|report)$/, "").replaceAll("/", "-");
  return `${stem}${question}${format === "html" ? "-report" : ""}.${format}`;
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** An <img> runs nothing that is in an SVG. */
function Picture({ system, load }) {
  const { createElement: h, useEffect, useState } = system.React;
  const [{ url, failure }, setState] = useState({});
  useEffect(() => {
    const loading = load().then((blob) => URL.createObjectURL(blob));
    loading.then(
      (url) => setState({ url }),
      (error) => setState({ failure: error.message }),
    );
    return () => loading.then(URL.revokeObjectURL, () => {});
  }, []);
  if (failure) return h("p", { className: "note" }, `There is no picture. ${failure}`);
  return url ? h("img", { src: url, alt: "The picture" }) : h("p", { className: "note drawing" }, "Drawing…");
}

/** The first rows of the service's own CSV, which quotes every text and no number. */
function firstRows(csv) {
  const rows = [[]];
  for (const [, text, number, end] of csv.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    rows.at(-1).push(text?.replaceAll('""', '"') ?? rounded(number));
    if (end === "\n" && rows.push([]) > ROWS_SHOWN + 1) break;
  }
  return rows.slice(0, -1);
}

/** Four figures, but a probability that is nearly 1 never reads as 1. */
function rounded(cell) {
  const value = Number(cell);
  if (Number.isNaN(value) || Number.isInteger(value)) return cell;
  return value > 0.9999 && value < 1 ? ">0.9999" : String(Number(value.toPrecision(4)));
}

/** A batch has no picture, and its JSON has no labels. */
function Rows({ system, load, count }) {
  const { createElement: h, useEffect, useState } = system.React;
  const [[names, ...rows], setRows] = useState([]);
  // If it fails, the button that saves the table will say why.
  useEffect(() => void load().then(async (blob) => setRows(firstRows(await blob.text())), () => {}), []);
  if (!names) return null;
  const places = [...names.keys()].filter((place) => names[place] !== "warnings" && rows.some((row) => row[place]));
  const line = (tag, cells) => h("tr", null, ...places.map((place) => h(tag, null, cells[place])));
  const headings = names.map((name) => name.replaceAll("_", " "));
  return h(
    "div",
    { className: "rows" },
    h("table", null, h("thead", null, line("th", headings)), h("tbody", null, ...rows.map((row) => line("td", row)))),
    count > rows.length && h("p", { className: "note" }, `These are the first ${rows.length} rows. Save the table for all.`),
  );
}

function SaveButton({ system, label, name, load }) {
  const { createElement: h, useState } = system.React;
  const [{ isBusy, failure }, setState] = useState({});
  const onClick = async () => {
    setState({ isBusy: true });
    try {
      save(await load(), name);
      setState({});
    } catch (error) {
      setState({ failure: error.message });
    }
  };
  return [
    h("button", { key: "button", className: "btn", disabled: isBusy, title: name, onClick }, label),
    failure && h("p", { key: "failure", className: "problem", role: "alert" }, failure),
  ];
}

/** Our sentences mark a field's name with backticks. */
const withCode = (h, text) => text.split(/`([^`]+)`/).map((part, key) => (key % 2 ? h("code", { key }, part) : part));

function problemParts(h, response) {
  const problem = parsed(response.get("text"));
  const detail = problem?.detail ?? "The service did not answer. Check that it is running.";
  const others = (problem?.errors ?? []).filter((error) => !detail.includes(error.detail));
  const lines = [detail, ...others.map((error) => `${error.pointer}: ${error.detail}`)];
  return lines.map((line) => h("p", { className: "problem" }, withCode(h, line)));
}

function answerParts(system, path, request, response) {
  const h = system.React.createElement;
  const type = String(response.getIn(["headers", "content-type"])).split(";")[0];
  const format = SUFFIXES[type] ?? new URL(request.url).searchParams.get("format");
  const own = async () => new Blob([response.get("text")], { type });
  const button = (label, format, load = () => fetchAs(request, path, format)) =>
    h(SaveButton, { system, label, load, name: fileName(request, path, format) });
  const row = (...buttons) => h("div", { className: "saves" }, ...buttons);

  if (type.startsWith("image/")) return [row(button("Save the picture", format, own)), h(Picture, { system, load: own })];
  if (format === "html") {
    const frame = h("iframe", { sandbox: "", srcDoc: response.get("text"), title: "The report" });
    return [row(button("Save the report", format, own)), frame];
  }
  if (format !== "json") return [row(button("Save the table", format, own))];

  const answer = JSON.parse(response.get("text"));
  const isBatch = "rows" in answer;
  const cautions = [...answer.warnings, ...(answer.errors ?? []).slice(0, ERRORS_SHOWN)];
  const showsRows = isBatch && isTable(path) && answer.rows <= MOST_ROWS_FETCHED;
  return [
    h("p", { className: "summary" }, withCode(h, answer.summary)),
    ...cautions.map(({ detail }) => h("p", { className: "warning" }, withCode(h, detail))),
    row(
      ...(isBatch ? [] : SAVES.map(({ label, format }) => button(label, format))),
      isTable(path) && button("Save the table (CSV)", "csv"),
      button("Save the answer (JSON)", "json", own),
    ),
    !isBatch && h(Picture, { system, load: () => fetchAs(request, path, "svg") }),
    showsRows && h(Rows, { system, load: () => fetchAs(request, path, "csv"), count: answer.rows }),
  ];
}

function Result({ system, path, response, request, inputs }) {
  const { createElement: h, useEffect, useRef, useState } = system.React;
  const [parts] = useState(() =>
    response.get("ok") ? answerParts(system, path, request, response) : problemParts(h, response),
  );
  const isStale = useStore(system, () => inputsOf(system, path).some((input, index) => input !== inputs[index]));
  const panel = useRef();
  useEffect(() => {
    panel.current.focus({ preventScroll: true });
    // After a refusal, the request that needs mending stays in view too.
    panel.current.scrollIntoView({ block: response.get("ok") ? "start" : "nearest" });
  }, []);
  return h(
    "section",
    { className: isStale ? "result stale" : "result", ref: panel, tabIndex: -1, "aria-label": "The result" },
    isStale && h("p", { className: "changed" }, "The request has changed since this result. Press Execute."),
    h("div", null, ...parts),
  );
}

export const resultPlugin = () => ({
  statePlugins: {
    spec: {
      wrapActions: {
        executeRequest: (execute, system) => (request) => {
          if (request.method === "post") inputsAtExecute.set(request.pathName, inputsOf(system, request.pathName));
          return execute(request);
        },
        setResponse: (set, system) => (path, method, response) => {
          const request = system.specSelectors.mutatedRequestFor(path, method)?.toJS();
          exchanges.set(path, { key: responsesSoFar++, request, inputs: inputsAtExecute.get(path) });
          return set(path, method, response);
        },
      },
    },
  },
  wrapComponents: {
    responses: (Original, system) => (props) => {
      const { createElement: h, Fragment } = system.React;
      const { path, method, tryItOutResponse: response } = props;
      const result = method === "post" && response && h(Result, { system, path, response, ...exchanges.get(path) });
      return h(Fragment, null, result, h(Original, props));
    },
    // Swagger UI would print a picture or a report as its source.
    responseBody: (Original, system) => (props) =>
      /^(image\/|text\/html)/.test(props.contentType)
        ? system.React.createElement("p", null, "Shown above.")
        : system.React.createElement(Original, props),
  },
});
