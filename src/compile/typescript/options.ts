import type { TsConfigJson } from 'get-tsconfig';
import type { JsxOptions, TransformOptions } from 'oxc-transform';

/** As get-tsconfig gives them: `extends` followed, names in lower case, and the options that others imply set. */
export type CompilerOptions = TsConfigJson.CompilerOptions;

/** `target` in a tsconfig decides only what class fields mean. Syntax is lowered for the Node that runs it. */
export function transformOptions(options: CompilerOptions, source: string): TransformOptions {
  const legacy = options.experimentalDecorators === true;
  const { target } = options;
  const defines = options.useDefineForClassFields ?? (target ? !/^es(?:\d|201\d|202[01])$/i.test(target) : !legacy);
  const jsx = jsxOptions(options, source);
  return {
    target: `node${process.versions.node}`,
    sourcemap: true,
    helpers: { mode: 'External' } as TransformOptions['helpers'],
    assumptions: { setPublicClassFields: !defines },
    typescript: {
      onlyRemoveTypeImports: options.verbatimModuleSyntax === true || options.preserveValueImports === true,
      removeClassFieldsWithoutInitializer: !defines,
    },
    decorator: {
      legacy,
      emitDecoratorMetadata: legacy && options.emitDecoratorMetadata === true,
      strictNullChecks: options.strictNullChecks === true,
    },
    jsx,
  };
}

function jsxOptions(
  { jsx, jsxFactory, jsxFragmentFactory, jsxImportSource }: CompilerOptions,
  source: string,
): JsxOptions {
  const shared = { throwIfNamespace: false, pure: false };
  // JSX that a tsconfig leaves for a bundler, or does not mention, is classic only if the file is ready for that.
  const isClassic =
    jsx === 'react-jsx' || jsx === 'react-jsxdev' || jsxImportSource !== undefined
      ? false
      : jsx === 'react' || jsxFactory !== undefined || /@jsx\s|(?:import|as|const)\s+React\b/.test(source);
  if (isClassic) return { ...shared, runtime: 'classic', pragma: jsxFactory, pragmaFrag: jsxFragmentFactory };
  return { ...shared, runtime: 'automatic', importSource: jsxImportSource, development: jsx === 'react-jsxdev' };
}
