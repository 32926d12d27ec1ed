// Everything that knows about JupyterLab: how an explorer is rendered, and how a tab is marked.

import { Explorer } from "./explorer.js";
import { Link } from "./link.js";

const EXPLORER = "application/vnd.bayes-course.explorer+json";
const WIDGET = "application/vnd.jupyter.widget-view+json";
const RANK = -20; // ahead of ipywidgets, at -10, which shows an error for a saved widget

export async function plugins(shared) {
  const [{ Widget }, { IRenderMimeRegistry }, { KernelMessage }] = await Promise.all(
    ["@lumino/widgets", "@jupyterlab/rendermime", "@jupyterlab/services"].map(shared),
  );

  class Output extends Widget {
    constructor(app) {
      super();
      this.app = app;
    }

    async renderModel({ data, metadata }) {
      const { alt = "", width, height } = metadata["image/png"] ?? {};
      const text = String(data["text/plain"] ?? "");
      this.link?.dispose();
      this.link = null;
      this.widgetId = data[WIDGET]?.model_id;
      this.explorer = new Explorer(
        { png: data["image/png"], readout: text === alt ? "" : text, alt, width, height },
        () => runToHere(this.app, this),
      );
      this.node.replaceChildren(this.explorer.node);
      this.connect();
    }

    // An output learns which notebook it is in only when it is put on the page.
    onAfterAttach() {
      this.connect();
    }

    connect() {
      const session = this.widgetId && !this.link && sessionOf(this.app, this);
      if (session) {
        this.link = new Link(session, this.widgetId, this.explorer, KernelMessage.createMessage);
      }
    }

    dispose() {
      this.link?.dispose();
      super.dispose();
    }
  }

  const explorers = {
    id: "bayes-course:explorers",
    autoStart: true,
    requires: [IRenderMimeRegistry],
    activate(app, registry) {
      // It is safe in an untrusted notebook, since it shows only a PNG and plain text.
      const createRenderer = () => new Output(app);
      registry.addFactory({ safe: true, mimeTypes: [EXPLORER], createRenderer }, RANK);
    },
  };
  const notebooks = {
    id: "bayes-course:notebooks",
    autoStart: true,
    activate(app) {
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel, context) {
          context.ready.then(() => {
            if (panel.isDisposed) return;
            markTab(panel);
            markOldExplorers(panel);
          });
        },
      });
    },
  };
  return [explorers, notebooks];
}

function ancestors(widget) {
  return widget.parent ? [widget.parent, ...ancestors(widget.parent)] : [];
}

// The kernel's session. An output in a view of its own knows only its notebook's path.
function sessionOf(app, output) {
  const around = ancestors(output);
  const path = around.find((widget) => widget.path)?.path;
  const original = [...app.shell.widgets("main")].filter((w) => path && w.context?.path === path);
  return [...around, ...original].find((widget) => widget.sessionContext)?.sessionContext;
}

async function runToHere(app, output) {
  const around = ancestors(output);
  const notebook = around.find((widget) => "activeCellIndex" in widget);
  const index = notebook?.widgets.findIndex((cell) => around.includes(cell));
  if (!(index >= 0)) return;
  // One selection, so that the run stops at the first error and the page stays where it is.
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  notebook.widgets.slice(0, index).forEach((cell) => notebook.select(cell));
  const running = app.commands.execute("notebook:run-cell");
  notebook.deselectAll();
  await running;
}

// A set has the same file name as its lecture. Changing the tab's label would rename the file.
function markTab(panel) {
  if (panel.model.getMetadata("course")?.set) {
    panel.title.dataset = { ...panel.title.dataset, course: "exercises" };
  }
}

// Version 0.1 saved an explorer as a widget beside a picture with alt text, and nothing more.
function markOldExplorers(panel) {
  for (const cell of panel.model.cells) {
    for (let i = 0; i < (cell.outputs?.length ?? 0); i++) {
      const output = cell.outputs.get(i);
      const { data, metadata } = output;
      if (data[WIDGET] && data["image/png"] && metadata["image/png"]?.alt && !data[EXPLORER]) {
        cell.outputs.set(i, { ...output.toJSON(), data: { ...data, [EXPLORER]: {} } });
      }
    }
  }
}
