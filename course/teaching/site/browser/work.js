// The student's files. JupyterLite keeps whatever is saved in the browser, where it hides the
// site's file of the same name for ever. As in copies.py, an untouched notebook follows the site,
// and a changed one stays as it is, with the new version beside it.

class CourseWork {
  static WIDGET = "application/vnd.jupyter.widget-view+json";

  constructor(contents, tell) {
    this.tell = tell;
    this.read = contents.get.bind(contents);
    this.write = contents.save.bind(contents);
    this.published = CourseWork.fetch("course/contents.json").then((site) => site?.notebooks ?? []);
    contents.get = (path, options) => this.get(path, options);
    contents.save = (path, model) => this.save(path, model);
  }

  static async fetch(path) {
    const response = await fetch(`../${path}`, { cache: "no-cache" }).catch(() => null);
    return response?.ok ? response.json() : null;
  }

  // A 64-bit FNV-1a hash of what is written in a notebook. Running it changes nothing.
  // (crypto.subtle is missing from pages that come by plain http.)
  static edition({ cells }) {
    const written = cells.map((cell) => [cell.cell_type, [cell.source].flat().join("")]);
    let hash = 0xcbf29ce484222325n;
    for (const byte of new TextEncoder().encode(JSON.stringify(written.filter((c) => c[1].trim())))) {
      hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
    }
    return hash.toString(16);
  }

  static untouched(notebook) {
    return notebook.metadata?.course_edition === CourseWork.edition(notebook);
  }

  async get(path, options) {
    const model = await this.read(path, options);
    if (!options?.content) return model;
    if (options.format === "text" && model.format === "base64") {
      const bytes = Uint8Array.from(atob(model.content), (letter) => letter.charCodeAt(0));
      return { ...model, format: "text", content: new TextDecoder().decode(bytes) };
    }
    if (options.type !== "notebook" || !(await this.published).includes(path)) return model;
    const latest = await CourseWork.fetch(`files/${path.split("/").map(encodeURIComponent).join("/")}`);
    if (!latest) return model;
    const edition = (latest.metadata.course_edition = CourseWork.edition(latest));
    const mine = model.content;
    if (CourseWork.edition(mine) === edition) {
      mine.metadata.course_edition = edition;
    } else if (CourseWork.untouched(mine)) {
      return { ...model, content: latest };
    } else if (mine.metadata.course_edition && mine.metadata.course_edition !== edition) {
      await this.putBeside(path, latest);
    }
    return model;
  }

  async putBeside(path, content) {
    for (let n = 1; ; n++) {
      const beside = path.replace(/\.ipynb$/, `.new${n > 1 ? n : ""}.ipynb`);
      const there = (await this.read(beside, { content: true }).catch(() => null))?.content;
      if (there?.metadata?.course_edition === content.metadata.course_edition) return;
      if (!there || CourseWork.untouched(there)) {
        const name = beside.split("/").at(-1);
        await this.write(beside, { name, path: beside, type: "notebook", format: "json", content });
        return this.tell(`This notebook has been updated. Your copy is kept, and the new version is beside it: ${name}`);
      }
    }
  }

  // No kernel outlives the page, so an explorer is saved as its picture alone.
  save(path, model) {
    if (model.type === "notebook" && model.format === "json") {
      model = structuredClone(model);
      for (const { data } of model.content.cells.flatMap((cell) => cell.outputs ?? [])) {
        if (data?.["image/png"]) delete data[CourseWork.WIDGET];
      }
    }
    return this.write(path, model);
  }
}
