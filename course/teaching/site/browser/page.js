// The bar above JupyterLab: it shows Python loading, runs a lecture, and says where work is kept.

(() => {
  const bar = document.createElement("header");
  bar.id = "course-bar";
  bar.innerHTML = `
    <a href="../../index.html">Contents</a>
    <progress></progress>
    <span role="status">Opening the course…</span>
    <span class="course-kept">Your work is kept in this browser only.</span>
    <button disabled>Download this notebook</button>
    <a href="../../docs/browser.html" target="_blank">Help</a>`;
  const [progress, status, download] =
    ["progress", "[role=status]", "button"].map((part) => bar.querySelector(part));
  addEventListener("DOMContentLoaded", () => document.body.prepend(bar));

  // A new release must show at once, whatever the host says about caching.
  const plainFetch = window.fetch;
  window.fetch = (address, options) =>
    /\/(api\/contents\/|files\/|jupyter-lite\.json)/.test(address)
      ? plainFetch(address, { ...options, cache: "no-cache" })
      : plainFetch(address, options);

  // Each kernel is a worker, whose name is the channel on which worker.js reports.
  let loading = { part: 0, doing: "Downloading Python" };
  let refresh = () => {};
  window.Worker = class extends Worker {
    constructor(address, options) {
      const name = String(Math.random());
      super(address, { ...options, name });
      new BroadcastChannel(`course ${name}`).onmessage = ({ data }) => {
        loading = data;
        refresh();
      };
    }
  };

  // JupyterLite sets window.jupyterapp just before it starts, and so before it opens any file.
  Object.defineProperty(window, "jupyterapp", {
    configurable: true,
    set(app) {
      Object.defineProperty(window, "jupyterapp", { value: app });
      // As in JupyterLab proper, or the notebook's shortcuts take the arrow keys from a slider.
      const start = app.start.bind(app);
      app.start = (options) => start({ ...options, bubblingKeydown: true });
      const tell = (message) => app.restored.then(() => app.commands.execute("apputils:notify",
        { message, type: "info", options: { autoClose: false } }));
      new CourseWork(app.serviceManager.contents, tell);
      app.restored.then(() => attend(app));
    },
  });

  function attend({ shell, commands, serviceManager }) {
    const states = new WeakMap(); // for each open notebook: {ready, runsItself, cell, cells}
    const current = () => states.get(shell.currentWidget);

    refresh = () => {
      const state = current();
      download.disabled = !state;
      if (!state) return show("Open a notebook from the list of files.");
      if (state.cell) return show(`Running cell ${state.cell} of ${state.cells}…`, state.cell / state.cells);
      if (state.ready) return show("Ready.");
      if (loading.failure) return show(`Python could not start. Check your connection and reload. ${loading.failure}`);
      show(`${loading.doing}… ${state.runsItself ? "The sliders will appear by themselves." : ""}`, loading.part);
    };

    async function prepare(panel) {
      const state = {};
      states.set(panel, state);
      const { context, sessionContext } = panel;
      await context.ready;
      saveInTurn(context);
      noticeTypingDuringSave(context);
      // A lecture that the student has changed may hang, and nothing can interrupt it here.
      state.runsItself = context.path.startsWith("lectures/") && CourseWork.untouched(context.model.toJSON());
      const start = async () => {
        state.ready = false;
        refresh();
        if (!navigator.serviceWorker) await copyFiles(serviceManager.contents, panel);
        await run(sessionContext.session.kernel, ""); // which waits for Python to start
        state.ready = true;
        refresh();
      };
      await sessionContext.ready;
      sessionContext.statusChanged.connect((_, now) => now === "restarting" && start());
      sessionContext.kernelChanged.connect((_, { newValue }) => newValue && start());
      await start();
      if (state.runsItself && CourseWork.untouched(context.model.toJSON())) await runLecture(panel, state);
      state.runsItself = false;
    }

    function follow() {
      const panel = shell.currentWidget;
      if (panel?.content?.model?.cells) {
        if (!states.has(panel)) prepare(panel);
        // JupyterLite drops the notebook from the address, and a reload would open nothing.
        const path = encodeURIComponent(panel.context.path).replaceAll("%2F", "/");
        history.replaceState(history.state, "", `?path=${path}`);
      }
      refresh();
    }
    shell.currentChanged.connect(follow);
    serviceManager.contents.fileChanged.connect(follow);
    follow();

    // Run All would wipe the stored pictures, only to do what is already in hand.
    const execute = commands.execute.bind(commands);
    commands.execute = (id, args) =>
      id === "notebook:run-all-cells" && current()?.runsItself ? Promise.resolve() : execute(id, args);

    // From the page itself, so that this works even when the browser's storage is full.
    download.onclick = () => {
      const { model, path } = shell.currentWidget.context;
      const file = new Blob([JSON.stringify(model.toJSON(), null, 1)], { type: "application/x-ipynb+json" });
      const link = { href: URL.createObjectURL(file), download: path.split("/").at(-1) };
      Object.assign(document.createElement("a"), link).click();
    };
    // Autosave waits a moment, which someone who is leaving does not have.
    document.addEventListener("visibilitychange", () => {
      for (const { context } of shell.widgets("main")) if (context?.model.dirty) context.save();
    });
  }

  // On a slow computer autosaves overlap, and one would take the other's write for a conflict.
  function saveInTurn(context) {
    const save = context.save.bind(context);
    let last = Promise.resolve();
    let waiting = null; // one later save does for all who ask meanwhile
    const begin = () => {
      waiting = null;
      return save();
    };
    context.save = () => (waiting ??= last = last.then(begin, begin));
  }

  // JupyterLab calls a notebook saved even if it changed while the save was under way.
  function noticeTypingDuringSave(context) {
    let changed = false;
    context.model.contentChanged.connect(() => (changed = true));
    context.saveState.connect((_, stage) => {
      if (stage === "started") changed = false;
      if (stage === "completed" && changed) context.model.dirty = true;
    });
  }

  function run(kernel, code) {
    return kernel.requestExecute({ code, silent: true, store_history: false }).done;
  }

  function show(text, part) {
    status.textContent = status.title = text.trim();
    progress.hidden = part === undefined;
    progress.value = part ?? 0;
  }

  // One cell at a time: each stored picture stays until its turn, and sliders answer in between.
  async function runLecture(panel, state) {
    const cells = panel.content.widgets.filter((cell) => cell.model.type === "code");
    const { sessionContext } = panel;
    // After an error in any cell, this kernel drops the requests that wait, and never answers them.
    const stopped = new Promise((stop) => {
      sessionContext.iopubMessage.connect((_, { header }) => header.msg_type === "error" && stop(true));
      sessionContext.statusChanged.connect((_, now) => now === "restarting" && stop(true));
    });
    state.cells = cells.length;
    for (const [done, cell] of cells.entries()) {
      if (panel.isDisposed) break;
      state.cell = done + 1;
      refresh();
      cell.node.style.minHeight = `${cell.node.offsetHeight}px`; // so that the text holds still
      // This is cancelled if the student runs the same cell, which does as well.
      const running = cell.constructor.execute(cell, sessionContext, { cellId: cell.model.id });
      const outcome = await Promise.race([stopped, running.catch(() => null)]);
      setTimeout(() => (cell.node.style.minHeight = ""), 1000);
      if (outcome === true) break;
    }
    state.cell = 0;
    refresh();
  }

  // Python reads files through a service worker, which browsers allow only on https and localhost.
  // Elsewhere, as on a classroom's own network, it is sent a copy of each file and each upload.
  // These requests wait in the kernel's queue while it starts, ahead of any cell.
  async function copyFiles(contents, { context, sessionContext }) {
    const kernel = sessionContext.session.kernel;
    const quoted = (path) => `__import__("pathlib").Path(${JSON.stringify(`/files/${path}`)})`;
    async function copy(path) {
      if (path.endsWith(".ipynb")) return;
      const { type, format, content } = await contents.get(path, { content: true });
      if (type === "directory") {
        run(kernel, `${quoted(path)}.mkdir(parents=True, exist_ok=True);`);
        for (const child of content) await copy(child.path);
      } else {
        const text = JSON.stringify(format === "json" ? JSON.stringify(content) : content);
        const bytes = format === "base64" ? `__import__("base64").b64decode(${text})` : `${text}.encode()`;
        run(kernel, `${quoted(path)}.write_bytes(${bytes});`);
      }
    }
    await copy("");
    run(kernel, `__import__("os").chdir(${quoted(context.path)}.parent)`);
    contents.fileChanged.connect((_, { newValue }) => {
      if (newValue?.path && !kernel.isDisposed) copy(newValue.path);
    });
  }
})();
