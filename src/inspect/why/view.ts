import { sep } from 'node:path';
import type { Step } from '../../resolve/resolver.js';
import { type Paint, printable } from '../terminal.js';
import { list } from '../words.js';
import type { Diagnosis } from './attempt.js';
import type { Explanation } from './explain.js';
import type { ModuleKind } from './kind.js';
import { brief } from './places.js';

type Line = readonly [topic: string, subject: string, outcome?: string, found?: boolean];

const FORMATS: Record<ModuleKind['format'], string> = {
  builtin: 'core module',
  commonjs: 'CommonJS',
  module: 'ES module',
  json: 'JSON',
  addon: 'native addon',
  wasm: 'WebAssembly',
  unknown: 'unknown',
};

export function view(explanation: Explanation, paint: Paint): string {
  const { identifier, from, kind, ok, resolved, module, error, diagnosis, warnings } = explanation;
  const place = from.endsWith(sep) ? `a file in ${brief(from) === '.' ? 'this folder' : brief(from)}` : brief(from);
  const steps = explanation.steps
    .flatMap((step) => lineFor(step, explanation))
    .filter((line, at, lines) => String(line) !== String(lines[at - 1]));
  if (module !== undefined) steps.push(['kind', `${FORMATS[module.format]}, because ${module.because}`]);
  const width = Math.min(60, Math.max(...steps.map(([, subject, outcome]) => (outcome ? subject.length : 0))));
  const verdict =
    resolved === undefined
      ? `Fails with ${error?.code ?? 'a SyntaxError'}`
      : `Resolves to ${brief(resolved)}${ok ? '' : ', but does not load'}`;
  return [
    paint.bold(printable(`${kind}('${identifier}') from ${place}`)),
    ...steps.map(([topic, subject, outcome, found]) => {
      const rest = outcome
        ? `${printable(subject).padEnd(width)}  ${(found ? paint.green : paint.dim)(printable(outcome))}`
        : printable(subject);
      return `  ${paint.dim(topic.padEnd(13))}${rest}`;
    }),
    ...warnings.map((warning) => `${paint.yellow('Deprecated:')} ${printable(warning.replaceAll('\n', ' '))}`),
    (ok ? paint.green : paint.red)(printable(verdict)),
    ...(diagnosis === undefined ? [] : [advice(diagnosis, paint, ok ? 'Note:' : 'Cause:')]),
  ].join('\n');
}

export function advice({ problem, fix }: Diagnosis, paint: Paint, heading = 'Cause:'): string {
  return `${paint.yellow(heading)} ${printable(problem)}\n${paint.green('Fix:'.padEnd(heading.length))} ${printable(fix)}`;
}

function lineFor(step: Step, { identifier, steps, ok }: Explanation): Line[] {
  switch (step.step) {
    case 'core':
      return [['core module', step.name, step.found ? 'yes' : 'no', step.found]];
    case 'module-path':
      return [['module path', brief(step.path), step.found ? 'exists' : 'missing', step.found]];
    case 'candidate':
      return [
        [
          step.extension ? 'extension' : 'path',
          brief(step.path),
          step.kind === 'directory' ? 'folder' : step.kind,
          step.kind !== 'missing',
        ],
      ];
    case 'manifest': {
      // The scope is read on every request, but is worth a line only where it decided something.
      const decided = identifier.startsWith('#') || (!ok && step === steps.at(-1));
      if (step.role === 'scope' && !(step.found && decided)) return [];
      return [['manifest', brief(step.path), step.found ? 'read' : 'missing', step.found]];
    }
    case 'self':
      return [['own name', `${brief(step.manifest)} is called "${step.name}"`]];
    case 'main':
      return [['main', `"${step.main}"`]];
    case 'entry': {
      const keys = list(
        step.keys.map((key) => `"${key}"`),
        4,
      );
      return [
        [
          step.field,
          `"${step.subpath}"`,
          step.key === undefined ? `matches none of ${keys || 'its entries'}` : `matches "${step.key}"`,
          step.key !== undefined,
        ],
      ];
    }
    case 'condition':
      return [['condition', `"${step.name}"`, step.matched ? 'holds' : 'does not hold', step.matched]];
    case 'target':
      return [['target', JSON.stringify(step.target)]];
    case 'real-path':
      return [
        [
          'real path',
          brief(step.real),
          step.real === step.path ? 'the same' : 'through a symlink',
          step.real !== step.path,
        ],
      ];
  }
}
