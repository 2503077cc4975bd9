// Runs `lite_driver.py` under Pyodide. Each argument after the first is `FOLDER=PLACE`, to mount.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [pyodideModule, ...mounts] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(pyodideModule));
const pyodide = await loadPyodide();
for (const mount of mounts) {
  const [folder, place] = mount.split("=");
  pyodide.mountNodeFS(place, folder);
}
await pyodide.runPythonAsync(readFileSync(new URL("lite_driver.py", import.meta.url), "utf8") + "\nawait main()");
