// TypeScript's projects: which one a file belongs to, and the plug-ins that they run.
"use strict";

const fs = require("fs");
const { createRequire } = require("module");
const { posix } = require("path");
const { toPath, keyOf, DELETED } = require("./files.cjs");

const nothing = () => {};
const SILENT = new Proxy({}, { get: () => nothing });
// A delayed task may schedule another. This many rounds are far more than a change ever takes.
const MOST_ROUNDS = 20;

class Projects {
  constructor(ts, files, root, options) {
    Object.assign(this, { ts, files, root });
    // TypeScript delays its work after a change. Here that work is done before the next request.
    this.delayed = new Set();
    // For each project the file that stays open in it, as TypeScript unloads a project that has none.
    this.anchors = new Map();
    this.inferredOptions = new Map();
    const plugins = new Map(pluginsOf(options));
    const delay = (task, ...rest) => {
      const entry = () => task(...rest);
      this.delayed.add(entry);
      return entry;
    };
    const host = {
      ...ts.sys,
      write: nothing,
      setTimeout: (task, _, ...rest) => delay(task, ...rest),
      setImmediate: delay,
      clearTimeout: (entry) => this.delayed.delete(entry),
      clearImmediate: (entry) => this.delayed.delete(entry),
      // The plug-ins that a tsconfig.json names are for editors. The compiler does not run them.
      require: (_, name) => (plugins.has(name) ? { module: plugins.get(name) } : { error: new Error("not run") }),
    };
    this.session = new ts.server.Session({
      host,
      logger: SILENT,
      cancellationToken: ts.server.nullCancellationToken,
      typingsInstaller: ts.server.nullTypingsInstaller,
      useInferredProjectPerProjectRoot: true,
      byteLength: Buffer.byteLength,
      hrtime: process.hrtime,
      globalPlugins: [...plugins.keys()],
    });
    this.service = this.session.projectService;
    const vue = { extension: "vue", isMixedContent: false, scriptKind: ts.ScriptKind.Deferred };
    this.service.setHostConfiguration({
      preferences: { includePackageJsonAutoImports: "off" },
      extraFileExtensions: options.vuePlugin ? [vue] : [],
    });
    files.listeners.push((path, kind) => this.changed(path, kind));
  }

  /** Returns the path of a request's document, its project and language service, and the position's offset. */
  at({ textDocument, position }) {
    const path = toPath(textDocument.uri);
    const project = this.of(path);
    const offset = position && this.files.offset(path, position);
    return { path, project, service: project.getLanguageService(), offset };
  }

  /** Returns the project that a file belongs to, which is loaded if need be. */
  of(path) {
    this.catchUp();
    if (!this.service.getScriptInfo(path)?.isScriptOpen()) {
      this.service.openClientFile(path, this.files.text(path), undefined, this.rootFor(path));
    }
    this.closeSpare(path);
    const project = this.service.getDefaultProjectForFile(path, true);
    if (!project?.languageServiceEnabled) throw new Error(`TypeScript cannot load the project of ${path}`);
    if (!this.anchors.has(project)) this.anchors.set(project, path);
    return project;
  }

  /** Returns the projects of all the files that the client has open, and those that are loaded already. */
  all() {
    this.catchUp();
    for (const path of this.files.open.keys()) {
      if (/\.([cm]?[jt]sx?|vue)$/.test(path) && !this.service.getScriptInfo(path)?.isScriptOpen()) this.of(path);
    }
    const every = [...this.service.configuredProjects.values(), ...this.service.inferredProjects];
    return every.filter((project) => project.languageServiceEnabled && !project.isOrphan?.() && !project.deferredClose);
  }

  /** Returns the spans that `search(service, path, offset)` finds for a symbol, in every project that has it. */
  everywhere(params, search) {
    const every = this.all();
    const { path, project, service, offset } = this.at(params);
    const found = new Map((search(service, path, offset) ?? []).map((span) => [keyOf(span), span]));
    const definitions = (service.getDefinitionAtPosition(path, offset) ?? []).filter((one) => found.has(keyOf(one)));
    const starts = [{ fileName: path, textSpan: { start: offset } }, ...definitions];
    for (const other of every.filter((one) => one !== project && !one.isClosed())) {
      const service = other.getLanguageService();
      const start = starts.find(({ fileName }) => other.containsFile(fileName));
      for (const span of (start && search(service, start.fileName, start.textSpan.start)) ?? []) {
        if (!found.has(keyOf(span))) found.set(keyOf(span), span);
      }
    }
    return [...found.values()];
  }

  /** Returns the folder of the nearest config, whose options then hold for a file that no config includes. */
  rootFor(path) {
    const { ts } = this;
    const config = ts.findConfigFile(posix.dirname(path), ts.sys.fileExists);
    const folder = config?.startsWith(`${this.root}/`) ? posix.dirname(config) : this.root;
    if (!this.inferredOptions.has(folder)) {
      const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: nothing };
      const own = config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options;
      const usual = {
        module: ts.ModuleKind.Preserve ?? ts.ModuleKind.ESNext,
        moduleResolution: ts.ModuleResolutionKind.Bundler ?? ts.ModuleResolutionKind.NodeJs,
        target: ts.ScriptTarget.ESNext,
        jsx: ts.JsxEmit.Preserve,
        allowImportingTsExtensions: true,
        esModuleInterop: true,
        resolveJsonModule: true,
      };
      const loose = { allowJs: true, checkJs: false, noEmit: true, composite: false, rootDir: undefined };
      const modules = own?.module ? { moduleResolution: undefined } : {};
      this.inferredOptions.set(folder, Boolean(config));
      this.service.setCompilerOptionsForInferredProjects({ ...usual, ...modules, ...own, ...loose }, folder);
    }
    return folder;
  }

  /** Returns whether a config lies above a file, and yet no config includes it. */
  isLeftOut(path, project) {
    const inferred = project.projectKind === this.ts.server.ProjectKind.Inferred;
    return inferred && this.inferredOptions.get(this.rootFor(path));
  }

  /** TypeScript does not watch the files that are open in it. */
  changed(path, kind) {
    if (!this.service.getScriptInfo(path)?.isScriptOpen()) return;
    if (kind === DELETED) {
      for (const [project, anchor] of this.anchors) if (anchor === path) this.anchors.delete(project);
      this.close([path]);
    } else {
      const info = this.service.getScriptInfo(path);
      info.editContent(0, info.getSnapshot().getLength(), this.files.text(path));
    }
  }

  /** Closes the files that the client has closed, as each open one adds to the work after a change. */
  closeSpare(inUse) {
    const staying = new Set([inUse, ...this.anchors.values()]);
    const opened = [...this.service.openFiles.keys()].map((key) => this.service.getScriptInfoForPath(key).fileName);
    this.close(opened.filter((path) => !staying.has(path) && !this.files.open.has(path) && !path.includes("/node_modules/")));
  }

  /** Closes files, and finds a project for each open one that only they had imported into theirs. */
  close(paths) {
    for (const path of paths) this.service.closeClientFile(path);
    if (paths.length) this.service.ensureProjectStructuresUptoDate();
  }

  catchUp() {
    for (let round = 0; this.delayed.size && round < MOST_ROUNDS; round++) {
      for (const task of [...this.delayed]) if (this.delayed.delete(task)) task();
    }
  }
}

/** Yields the name and the module of each plug-in that the options give the folder of. */
function* pluginsOf({ vuePlugin, sveltePlugin }) {
  if (vuePlugin) yield ["vue", posix.basename(vuePlugin) === "vue-tsc" ? fromVueTsc(vuePlugin) : require(vuePlugin)];
  if (sveltePlugin) yield ["svelte", require(sveltePlugin)];
}

/** Returns a Vue plug-in that is made of the libraries with which the project's `vue-tsc` checks it. */
function fromVueTsc(folder) {
  const load = createRequire(fs.realpathSync(`${folder}/package.json`));
  const vue = load("@vue/language-core");
  const volar = load("@volar/typescript/lib/quickstart/createLanguageServicePlugin");
  return volar.createLanguageServicePlugin((ts, { project, languageServiceHost }) => {
    const { vueOptions } =
      project.projectKind === ts.server.ProjectKind.Configured
        ? vue.createParsedCommandLine(ts, ts.sys, project.getProjectName())
        : vue.createParsedCommandLineByJson(ts, ts.sys, project.getCurrentDirectory(), {});
    // Some releases put the types that templates need in a file below node_modules.
    if (vue.writeGlobalTypes) {
      const written = vue.writeGlobalTypes(vueOptions, ts.sys.writeFile);
      vueOptions.globalTypesPath = written ?? vueOptions.globalTypesPath;
    }
    const settings = languageServiceHost.getCompilationSettings();
    return { languagePlugins: [vue.createVueLanguagePlugin(ts, settings, vueOptions, (id) => id)] };
  });
}

module.exports = { Projects };
