import { isAbsolute, sep } from 'node:path';
import { mayCallImport, mayEvaluateImport } from '../../compile/import-calls.js';
import { builtin } from '../../host/builtin.js';
import { program, programArray, setOwn } from '../../host/realm.js';
import { withoutBom } from '../../host/text.js';
import { nodeMajor } from '../../host/version.js';
import type { Content } from '../../image/content.js';
import type { CommonJsFunction, ImportFunction } from '../compiler.js';
import type { FileName } from '../file-name.js';
import { type CommonJsModule, type Extension, NodeModule, node, type Steps } from '../node-loader.js';
import { during, observer } from '../observer.js';
import type { System } from '../system.js';
import { requireFor } from './require.js';

const fs = builtin('node:fs');
const stripsTypes = Boolean(process.features.typescript);

/** `Module.prototype.load` and `_compile`, and the handlers of `.js` and `.json`. */
export function compileSteps(system: System): Pick<Steps, 'load' | '_compile' | '.js' | '.json'> {
  const { Module, locator, compiler, typeScript, marks, embedder } = system;
  const { image } = system;
  const { sightings } = image;
  const importFor = (filename: string): ImportFunction => system.esm.importFor(filename);
  /** The file last handed to a hook's `_compile`, to be recognised if its text comes back unchanged. */
  let handedOut: { filename: string; text: string; content: Content } | undefined;

  function load(this: CommonJsModule, filename: string): void {
    if (system.nodeReads || this.loaded) {
      Reflect.apply(node.load, this, [filename]);
      return;
    }
    if (nodeMajor === 20 || !this.filename) this.filename = filename;
    const name = locator.nameOf(filename);
    const isUnhooked = Module._nodeModulePaths === system.steps._nodeModulePaths;
    if (nodeMajor === 20 || !this.paths) {
      this.paths =
        isUnhooked && name.isAbsolute
          ? programArray(locator.modulePaths(name.folder))
          : Module._nodeModulePaths(name.folder.path);
    }
    const handler = handlerOf(filename, name) ?? Module._extensions['.js'];
    if (handler !== loadJs || !isUnhooked) system.located = undefined;
    Reflect.apply(handler as Extension, Module._extensions, [this, filename]);
    this.loaded = true;
  }

  /** That of the longest of the file's extensions that has one. */
  function handlerOf(filename: string, { extension, hasMoreDots }: FileName): Extension | undefined {
    if (!hasMoreDots) return (extension && Module._extensions[extension]) || undefined;
    for (let dot = filename.lastIndexOf(sep) + 1; ; ) {
      dot = filename.indexOf('.', dot + 1);
      if (dot === -1) return undefined;
      const handler = Module._extensions[filename.slice(dot)];
      if (handler) return handler;
    }
  }

  /** The format that Node would pass to `_compile`. */
  function formatOf({ extension, folder }: FileName): string | undefined {
    if (extension === '.js' || (extension === '' && nodeMajor >= 26)) return locator.scope(folder).type || undefined;
    if (extension === '.cjs' || extension === '.mjs') return extension === '.cjs' ? 'commonjs' : 'module';
    if (!stripsTypes) return undefined;
    const type = extension === '.ts' ? locator.scope(folder).type : undefined;
    if (type !== undefined) return type ? `${type}-typescript` : 'typescript';
    return extension === '.cts' ? 'commonjs-typescript' : extension === '.mts' ? 'module-typescript' : undefined;
  }

  function loadJs(this: unknown, module: CommonJsModule, filename: string): void {
    const name = locator.nameOf(filename);
    if (system.nodeReads || (!name.isAbsolute && !embedder)) {
      Reflect.apply(node['.js'], this, [module, filename]);
      return;
    }
    if (system.located !== module) sightings.advance();
    system.located = undefined;
    const format = formatOf(name);
    const isReadByHook = fs.readFileSync !== node.readFileSync && !embedder;
    const text = isReadByHook ? fs.readFileSync(filename, 'utf8') : undefined;
    const content = text === undefined ? system.read(filename) : image.contents.ofText(filename, String(text));
    marks.setFormat(module, format);
    if (module._compile !== _compile) {
      handedOut = { filename, text: content.text(), content };
      module._compile(handedOut.text, filename, format);
      return;
    }
    const fn = prepare(module, filename, content, format, typeScript.is(filename));
    if (fn !== undefined) execute(module, filename, name, fn);
  }

  function _compile(this: CommonJsModule, source: string, filename: string, format?: string): unknown {
    if (typeof source !== 'string' || typeof filename !== 'string' || !isAbsolute(filename)) {
      return compileInNode(this, source, filename, format);
    }
    const file = handedOut?.filename === filename && handedOut.text === source ? handedOut.content : undefined;
    handedOut = undefined;
    // Node names no format for TypeScript that it cannot strip. Text with an inline map has been through a compiler.
    const isAsWritten = file !== undefined || (system.nodeReads && !source.includes('//# sourceMappingURL=data:'));
    const isTypeScript = format?.endsWith('typescript') || (isAsWritten && typeScript.is(filename));
    const fn = prepare(this, filename, file ?? image.contents.ofText(filename, source), format, isTypeScript);
    return fn && execute(this, filename, locator.nameOf(filename), fn);
  }

  /** The module's function, or undefined if the module has been loaded in another way. */
  function prepare(
    module: CommonJsModule,
    filename: string,
    source: Content,
    declared: string | undefined,
    isTypeScript: boolean,
  ): CommonJsFunction | undefined {
    const typed = isTypeScript ? typeScript.javaScript(filename, source) : undefined;
    const content = typed?.content ?? source;
    const format = typed?.format ?? declared;
    if (system.nodeCompiles || (format !== 'module' && !embedder && isWrapperReplaced()))
      return compiledByNode(module, content, filename, format);
    if (format !== 'module') {
      const fn = observer ? compileObserved(content, filename) : compiler.commonJs(content, filename, importFor);
      if (typeof fn === 'function') return fn;
      if (fn === 'invalid' || format === 'commonjs') return refusedByNode(module, content, filename);
    }
    return system.esm.require(module, filename, content)
      ? undefined
      : compiledByNode(module, content, filename, 'module');
  }

  function compileObserved(content: Content, filename: string): ReturnType<typeof compiler.commonJs> {
    return during('compile', filename, undefined, () => compiler.commonJs(content, filename, importFor));
  }

  function compiledByNode(
    module: CommonJsModule,
    content: Content,
    filename: string,
    format: string | undefined,
  ): CommonJsFunction {
    return () => compileInNode(module, content.text(), filename, format);
  }

  /** Node words the syntax error, so that it is Node's to the letter. */
  function refusedByNode(module: CommonJsModule, content: Content, filename: string): CommonJsFunction {
    return () => Reflect.apply(node._compile, module, [content.text(), filename, 'commonjs']);
  }

  function execute(module: CommonJsModule, filename: string, { folder }: FileName, fn: CommonJsFunction): unknown {
    const { exports } = module;
    const watcher = observer;
    module[marks.isExecuting] = true;
    watcher?.enter('execute', filename, undefined);
    try {
      return Reflect.apply(fn, exports, [exports, requireFor(system, module), module, filename, folder.path]);
    } finally {
      watcher?.leave();
      module[marks.isExecuting] = false;
      if (compiler.hasEvaluators) system.esm.watchForEvaluatedImport();
    }
  }

  function compileInNode(
    module: CommonJsModule,
    source: string,
    filename: string,
    format: string | undefined,
  ): unknown {
    const text = String(source);
    if (embedder) return embedder.compile(module, text, filename, format);
    if (format === 'module' || mayCallImport(text) || mayEvaluateImport(text) || /^\s*(import|export)\b/m.test(text)) {
      system.esm.handOver(`Node compiles ${filename}`);
    }
    return Reflect.apply(node._compile, module, [source, filename, format]);
  }

  function loadJson(this: unknown, module: CommonJsModule, filename: string): void {
    if (system.nodeReads) {
      Reflect.apply(node['.json'], this, [module, filename]);
      return;
    }
    const text =
      fs.readFileSync === node.readFileSync || embedder ? system.readJson(filename) : fs.readFileSync(filename, 'utf8');
    if (nodeMajor > 20) marks.setFormat(module, 'json');
    setOwn(
      module,
      'exports',
      during('compile', filename, undefined, () => parseJson(String(text), filename)),
    );
  }

  return { load, _compile, '.js': loadJs, '.json': loadJson };
}

export function parseJson(text: string, filename: string): unknown {
  try {
    return program.parseJson(withoutBom(text));
  } catch (error) {
    (error as Error).message = `${filename}: ${(error as Error).message}`;
    throw error;
  }
}

function isWrapperReplaced(): boolean {
  const { wrap, wrapper } = NodeModule;
  return (
    wrap !== node.wrap ||
    wrapper !== node.wrapper ||
    wrapper[0] !== node.wrapperText[0] ||
    wrapper[1] !== node.wrapperText[1]
  );
}
