// The request's side of an operation: a file beside the text box, and an example's note only beside that example.

export const isTable = (path) => path.endsWith("/table");

/** Re-renders a component whenever what `select` reads from Swagger UI's store changes. */
export const useStore = (system, select) => system.React.useSyncExternalStore(system.getStore().subscribe, select);

/** Swagger UI has one body for each media type. Ours is the file if one was chosen, and else the text. */
export function withChosenFile(system, request) {
  const path = request.url.slice(system.oas3Selectors.selectedServer().length).split("?")[0];
  const file = system.tablesSelectors.chosen(path);
  if (!file) return request;
  return { ...request, body: file, headers: { ...request.headers, "Content-Type": "application/octet-stream" } };
}

/** A table has many parameters. Those that its own example or its question's uses come first, and the rest fold. */
export function prepareTable(operation, question) {
  const firstExample = (of, type) => Object.values(of.requestBody.content[type].examples)[0].value;
  const columns = firstExample(operation, "text/csv").split("\n")[0].split(",");
  const usual = new Set([...columns, ...Object.keys(firstExample(question, "application/json")), "label"]);
  const { true: first = [], false: rest = [] } = Object.groupBy(operation.parameters, ({ name }) => usual.has(name));
  operation.parameters = [...first, ...rest];
  operation["x-usual-parameters"] = first.length;
  // A chosen file stands in for the text, which may then be empty.
  operation.requestBody.required = false;
}

/** The first lines of a text file, so that its columns can be named without opening it. */
function Preview({ system, file }) {
  const { createElement: h, useEffect, useState } = system.React;
  const [text, setText] = useState("");
  useEffect(() => void file.slice(0, 2000).text().then(setText), [file]);
  return text.includes("\0") ? null : h("pre", null, text.split(/\r\n?|\n/, 4).join("\n"));
}

function FileChooser({ system, path }) {
  const { createElement: h, useRef } = system.React;
  const file = useStore(system, () => system.tablesSelectors.chosen(path));
  const input = useRef();
  const choose = (chosen) => {
    system.tablesActions.choose(path, chosen);
    // Otherwise the browser would ignore the same file chosen again after it was edited.
    input.current.value = "";
  };
  return h(
    "div",
    { className: file ? "file-chooser has-file" : "file-chooser" },
    h("input", { type: "file", hidden: true, ref: input, onChange: (event) => choose(event.target.files[0]) }),
    h("button", { className: "btn", onClick: () => input.current.click() }, "Choose a file"),
    file
      ? h("span", null, h("b", null, file.name), " will be sent.")
      : h("span", null, "CSV, Excel, Parquet or Arrow. Or paste cells, with their headings, over the example below."),
    file && h("button", { className: "btn remove", onClick: () => choose(undefined) }, "Remove"),
    file && h(Preview, { system, file }),
  );
}

const withoutLayout = (text) => {
  try {
    return JSON.stringify(JSON.parse(text));
  } catch {
    return text.trim();
  }
};

function isEdited({ requestBody, contentType, activeExamplesKey, requestBodyValue }) {
  const example = requestBody.getIn(["content", contentType, "examples", activeExamplesKey, "value"]);
  if (example === undefined || typeof requestBodyValue !== "string") return false;
  return withoutLayout(requestBodyValue) !== (typeof example === "string" ? example.trim() : JSON.stringify(example));
}

export const requestPlugin = () => ({
  statePlugins: {
    tables: {
      actions: {
        choose: (path, file) => ({ type: "set_table", payload: { key: [path, "file"], value: file } }),
        showAll: (path) => ({ type: "set_table", payload: { key: [path, "showsAll"], value: true } }),
      },
      reducers: { set_table: (state, { payload }) => state.setIn(payload.key, payload.value) },
      selectors: {
        chosen: (state, path) => state.getIn([path, "file"]),
        showsAll: (state, path) => state.getIn([path, "showsAll"]),
      },
    },
  },
  wrapComponents: {
    RequestBody: (Original, system) => (props) => {
      const h = system.React.createElement;
      const path = props.specPath.get(1);
      return h(
        "div",
        { className: isEdited(props) ? "request edited" : "request" },
        isTable(path) && h(FileChooser, { system, path }),
        h(Original, props),
      );
    },
    parameters: (Original, system) => (props) => {
      const h = system.React.createElement;
      const [path] = props.pathMethod;
      const showsAll = useStore(system, () => system.tablesSelectors.showsAll(path));
      if (!isTable(path)) return h(Original, props);
      const parameters = showsAll ? props.parameters : props.parameters.take(props.operation.get("x-usual-parameters"));
      const unfold = () => system.tablesActions.showAll(path);
      return h(
        "div",
        { className: "table-request" },
        h(Original, { ...props, parameters }),
        !showsAll && h("button", { className: "btn options", onClick: unfold }, "More options"),
      );
    },
  },
});
