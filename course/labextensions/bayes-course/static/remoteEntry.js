// JupyterLab loads a prebuilt extension as a webpack "container": an object that is handed the
// application's shared modules, and is then asked for its plugins. This one is written out plainly.
(() => {
  const here = document.currentScript.src;
  let scope;

  async function shared(name) {
    const versions = Object.values(scope[name]);
    const chosen = versions.find((version) => version.loaded) ?? versions[0];
    return (await chosen.get())();
  }

  (window._JUPYTERLAB ??= {})["bayes-course"] = {
    init(sharedScope) {
      scope = sharedScope;
    },
    async get() {
      const style = { rel: "stylesheet", href: new URL("style.css", here) };
      document.head.append(Object.assign(document.createElement("link"), style));
      const { plugins } = await import(new URL("plugins.js", here));
      const all = await plugins(shared);
      return () => ({ __esModule: true, default: all });
    },
  };
})();
