// JupyterLite's kernel takes this file for pyodide.js, and calls its loadPyodide. The Pyodide that
// it gets back already has the course in it, so no notebook needs a cell that installs anything.

self.loadPyodide = async ({ indexURL: here }) => {
  // JupyterLite listens to the worker's own messages, so progress goes by a channel.
  const channel = new BroadcastChannel(`course ${self.name}`);
  try {
    return await start(new URL(here, location.href), (part, doing) => channel.postMessage({ part, doing }));
  } catch (error) {
    channel.postMessage({ failure: String(error.message ?? error) });
    throw error;
  }
};

const CACHE = "/course-cache";
// What the first cell of every notebook would import, in steps that take about as long.
const MODULES = ["scipy.special", "scipy.optimize", "matplotlib.figure", "course",
  "course.display.plot", "course.display.explorer.explorer"];

async function start(here, report) {
  report(0.05, "Downloading Python");
  const contents = await (await get(new URL("contents.json", here), "no-cache")).json();
  const script = await (await get(new URL("start.py", here), "no-cache")).text();
  const archives = await Promise.all(
    contents.archives.map(async (name) => (await get(new URL(name, here))).arrayBuffer()));
  const indexURL = new URL(contents.pyodide, here).href;
  const lock = await (await get(`${indexURL}pyodide-lock.json`)).json();
  const unwanted = [...contents.never, ...Object.values(contents.onDemand)];
  const { matplotlib } = lock.packages;
  matplotlib.depends = matplotlib.depends.filter((name) => !unwanted.includes(name));

  importScripts(`${indexURL}pyodide.js`); // which replaces loadPyodide with the real one
  const lockFileURL = URL.createObjectURL(new Blob([JSON.stringify(lock)]));
  const pyodide = await self.loadPyodide({ indexURL, lockFileURL });

  report(0.2, "Downloading numpy, scipy and matplotlib");
  const failures = [];
  const options = { messageCallback() {}, errorCallback: (message) => failures.push(message) };
  await Promise.all([pyodide.loadPackage(contents.atStart, options), readCache(pyodide)]);
  if (failures.length) throw new Error(failures.join(" "));

  report(0.55, "Starting Python");
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  const python = pyodide.toPy({ __name__: "start" });
  pyodide.runPython(script, { globals: python });
  python.get("keep_bytecode_in")(CACHE);
  const wheels = {};
  for (const [module, name] of Object.entries(contents.onDemand)) {
    const { file_name, sha256 } = lock.packages[name];
    wheels[module] = { address: indexURL + file_name, sha256 };
  }
  python.get("fetch_on_demand")(wheels, downloadNow);
  python.get("start_kernel")();
  MODULES.forEach((module, done) => {
    report(0.7 + (0.3 * done) / MODULES.length, "Loading the course");
    python.get("load")(module);
  });
  pyodide.FS.syncfs(false, () => {});
  return pyodide;
}

async function get(address, cache = "default") {
  const response = await fetch(address, { cache }).catch(() => null);
  if (!response?.ok) throw new Error(`${address} could not be downloaded.`);
  return response;
}

// An import cannot wait for a promise. After a failure the checksum will not match.
function downloadNow(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
    return request.response;
  } catch {
    return new ArrayBuffer(0);
  }
}

// If the browser refuses storage, the folder stays empty and the start is only slower.
function readCache({ FS }) {
  FS.mkdir(CACHE);
  FS.mount(FS.filesystems.IDBFS, {}, CACHE);
  return new Promise((done) => FS.syncfs(true, done));
}
