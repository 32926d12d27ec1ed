(window._JUPYTERLAB ??= {})["bayes-course"] = { init() {}, get: async () => () => ({ __esModule: true, default: [] }) };
