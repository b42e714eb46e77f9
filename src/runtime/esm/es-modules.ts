import type { Content } from '../../image/content.js';
import type { ImportFunction } from '../compiler.js';
import { type CommonJsModule, type Parent, runInNode } from '../node-loader.js';
import type { System } from '../system.js';
import { EvaluatedImports } from './evaluated-imports.js';

/** ES modules are Node's. */
export class EsModules {
  onFirstLink: (() => void) | undefined;
  readonly #evaluated = new EvaluatedImports(() => this.handOver('import() in evaluated code'));
  constructor(_system: System) {}
  handOver(_cause: string): void {}
  onHandOver(listener: () => void): void {
    listener();
  }
  syncCoreExports(): void {}
  refuseCycle(_module: CommonJsModule, _parent: Parent): void {}
  require(_module: CommonJsModule, _filename: string, _content: Content): boolean {
    return false;
  }
  importFor(filename: string): ImportFunction {
    return runInNode('return (s, o) => import(s, o)', filename, 'commonjs')[1] as ImportFunction;
  }
  watchForEvaluatedImport(): void {
    this.#evaluated.watch();
  }
}
