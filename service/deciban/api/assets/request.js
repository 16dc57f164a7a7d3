// The request's side of an operation: a file beside the text box, and an example's note only beside that example.

export const isTable = (path) => path.endsWith("/table");

/** Re-renders a component whenever what `select` reads from Swagger UI's store changes. */
export const useStore = (system, select) => system.React.useSyncExternalStore(system.getStore().subscribe, select);

/** Swagger UI has one body for each media type. Ours is the file if one was chosen, and else the text. */
export function withChosenFile(system, request) {
  const path = request.url.slice(system.oas3Selectors.selectedServer().length).split("?")[0];
  const file = system.filesSelectors.chosen(path);
  if (!file) return request;
  return { ...request, body: file, headers: { ...request.headers, "Content-Type": "application/octet-stream" } };
}

function FileChooser({ system, path }) {
  const { createElement: h, useRef } = system.React;
  const file = useStore(system, () => system.filesSelectors.chosen(path));
  const input = useRef();
  const choose = (chosen) => {
    system.filesActions.choose(path, chosen);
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
    files: {
      actions: { choose: (path, file) => ({ type: "choose_file", payload: { path, file } }) },
      reducers: { choose_file: (state, { payload }) => state.set(payload.path, payload.file) },
      selectors: { chosen: (state, path) => state.get(path) },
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
    // A table has many parameters, and most people need only the names of their columns.
    parameters: (Original, system) => (props) => {
      const { createElement: h, useState } = system.React;
      const [showsAll, setShowsAll] = useState(false);
      if (!isTable(props.pathMethod[0])) return h(Original, props);
      const label = showsAll ? "Fewer options" : `All ${props.parameters.size} options`;
      return h(
        "div",
        { className: showsAll ? "table-request" : "table-request folded" },
        h(Original, props),
        h("button", { className: "btn options", onClick: () => setShowsAll(!showsAll) }, label),
      );
    },
  },
});
