// Starts Swagger UI with our two plugins, against the service that served this page.

import { isTable, prepareTable, requestPlugin, withChosenFile } from "./request.js";
import { resultPlugin } from "./result.js";

const FOLDED_GROUPS = ["Tables", "Batches", "Plots", "Reports", "Operations"];

const spec = await (await fetch("openapi.json")).json();
// Only the browser knows of a proxy's path prefix.
spec.servers = [{ url: new URL(".", location.href).href.slice(0, -1) }];
const hasKeys = "hasKeys" in document.body.dataset;
if (!hasKeys) delete spec.components.securitySchemes;
for (const [path, item] of Object.entries(spec.paths)) {
  for (const operation of Object.values(item)) {
    if (!hasKeys) delete operation.security;
    if (isTable(path)) prepareTable(operation, spec.paths[path.replace(/\/table$/, "")].post);
  }
}

const ui = SwaggerUIBundle({
  spec,
  dom_id: "#swagger-ui",
  plugins: [requestPlugin, resultPlugin],
  requestInterceptor: (request) => withChosenFile(ui, request),
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  // A response's "Example Value" is made up by Swagger UI, and looks like a real answer. Show its schema.
  defaultModelRendering: "model",
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});

// The result of every question offers its picture and report, so a newcomer needs none of these groups.
const arrivedAt = location.hash;
for (const group of FOLDED_GROUPS) ui.layoutActions.show(["operations-tag", group], false);
history.replaceState(null, "", arrivedAt || location.pathname);
if (arrivedAt) open(arrivedAt);

// Swagger UI would open the front table's links in a new tab.
document.addEventListener("click", (event) => {
  const link = event.target.closest(".info a[href^='#/']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  open(link.hash);
});

async function open(hash) {
  const [, group, name] = hash.split("/").map(decodeURIComponent);
  if (!group) return;
  ui.layoutActions.show(["operations-tag", group], true);
  if (!name) return;
  ui.layoutActions.show(["operations", group, name], true);
  // The page is too short to scroll that far until the operation has unfolded.
  const unfolded = `.opblock[id$="-${CSS.escape(name)}"]:has(.execute)`;
  for (let frame = 0; frame < 600 && !document.querySelector(unfolded); frame++) {
    await new Promise(requestAnimationFrame);
  }
  document.querySelector(unfolded)?.scrollIntoView();
}
