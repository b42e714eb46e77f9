// Every start-up target: CommonJS, ES modules and TypeScript.
await import('./cjs.js');
await import('./esm.js');
await import('./typescript.js');
