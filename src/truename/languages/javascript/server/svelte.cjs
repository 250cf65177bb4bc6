// Svelte's language server, run in this process so that it reads the same files as TypeScript does.
"use strict";

const fs = require("fs");
const { createRequire } = require("module");
const { PassThrough } = require("stream");
const { toPath, toUri } = require("./files.cjs");

const isComponent = (uri) => uri?.endsWith(".svelte") ?? false;

/**
 * Keeps the loading of a project's config from rewriting files that are up to date. SvelteKit's plug-in for Vite writes
 * a tsconfig.json whenever it is loaded, which would restart this server, and so on for ever.
 */
function loadConfigsQuietly(loader) {
  const { loadFromDirectory } = loader;
  if (loadFromDirectory) {
    loader.loadFromDirectory = (folder, options) => {
      const own = ["js", "mjs", "cjs"].map((ending) => `${folder}/svelte.config.${ending}`).find(fs.existsSync);
      return loadFromDirectory(own ?? folder, options);
    };
  }
  // A project with no such file has its options in Vite's config, so that has to be loaded.
  const { writeFileSync } = fs;
  fs.writeFileSync = (path, content, ...rest) => {
    const isSame = typeof path === "string" && fs.existsSync(path) && fs.readFileSync(path, "utf8") === content;
    if (!isSame) writeFileSync(path, content, ...rest);
  };
}

class Svelte {
  /** Returns the server from the package in `folder`, after its handshake. `params` are the client's. */
  static async start(folder, files, params) {
    const load = createRequire(fs.realpathSync(`${folder}/package.json`));
    const lsp = load("vscode-languageserver/node");
    loadConfigsQuietly(load("./dist/src/lib/documents/configLoader").configLoader);
    const [toServer, toClient] = [new PassThrough(), new PassThrough()];
    load("./dist/src/server").startServer({ connection: lsp.createConnection(toServer, toClient), logErrorsOnly: true });
    const connection = lsp.createMessageConnection(toClient, toServer);
    connection.onRequest(() => null);
    connection.listen();
    await connection.sendRequest("initialize", { ...params, processId: null, initializationOptions: {} });
    await connection.sendNotification("initialized", {});
    return new Svelte(connection, files);
  }

  constructor(connection, files) {
    Object.assign(this, { connection, files, version: 0 });
    // The text of each component that is open in it, and the changes that it has yet to hear of.
    this.open = new Map();
    this.changes = [];
    this.asked = new Set();
    files.listeners.push((path, type) => this.changes.push({ uri: toUri(path), type }));
  }

  /** Returns whether a request is about a component. */
  answers(params) {
    return isComponent(params?.textDocument?.uri ?? params?.data?.uri);
  }

  /** Sends a request once the server has the present texts. Its `reply` is not waited for. */
  async begin(method, params) {
    await this.catchUp(params.textDocument?.uri);
    const reply = this.connection.sendRequest(method, params);
    const over = reply.catch(() => {}).then(() => this.asked.delete(over));
    this.asked.add(over);
    return { reply };
  }

  /** Returns TypeScript's edit for a move, with this server's edits in components and of their imports. */
  async move(params, edit) {
    const { oldUri, newUri } = params.files[0];
    await this.catchUp([...this.files.open.keys()].map(toUri).find(isComponent));
    const own = (await this.connection.sendRequest("$/getEditsForFileRename", { oldUri, newUri }))?.documentChanges ?? [];
    const others = edit.documentChanges.filter(({ textDocument }) => !isComponent(textDocument.uri));
    const edited = new Set(others.map(({ textDocument }) => toPath(textDocument.uri)));
    // It names a moved file by its new path, and the client needs the present one.
    const added = own.map(({ textDocument: { uri }, edits }) => {
      const moved = uri === newUri || uri.startsWith(`${newUri}/`);
      return { textDocument: { uri: moved ? oldUri + uri.slice(newUri.length) : uri, version: null }, edits };
    });
    return { documentChanges: [...others, ...added.filter(({ textDocument }) => !edited.has(toPath(textDocument.uri)))] };
  }

  async catchUp(uri) {
    const { connection, files } = this;
    if (this.changes.length) await Promise.all(this.asked);
    const changes = this.changes.splice(0);
    const changed = new Set(changes.map((change) => toPath(change.uri)).filter(isComponent));
    const present = [...changed].filter((path) => files.ts.sys.fileExists(path));
    const wanted = new Set([...files.open.keys(), ...present, ...(uri ? [toPath(uri)] : [])].filter(isComponent));
    for (const path of this.open.keys()) {
      if (wanted.has(path) || (!changes.length && this.asked.size)) continue;
      this.open.delete(path);
      await connection.sendNotification("textDocument/didClose", { textDocument: { uri: toUri(path) } });
    }
    for (const path of wanted) {
      const [before, text] = [this.open.get(path), files.text(path)];
      if (before === text) continue;
      const textDocument = { uri: toUri(path), version: ++this.version };
      this.open.set(path, text);
      await (before === undefined
        ? connection.sendNotification("textDocument/didOpen", { textDocument: { ...textDocument, languageId: "svelte", text } })
        : connection.sendNotification("textDocument/didChange", { textDocument, contentChanges: [{ text }] }));
    }
    if (changes.length) await connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
    // Other components see a changed one only a second later, unless something has been asked about it.
    for (const path of present) {
      const start = { textDocument: { uri: toUri(path) }, position: { line: 0, character: 0 } };
      await connection.sendRequest("textDocument/definition", start);
    }
  }
}

module.exports = { Svelte };
