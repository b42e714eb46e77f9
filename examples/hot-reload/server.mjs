import { createServer } from 'node:http';
import { basename } from 'node:path';
import { createRegistry } from 'corelode';

const registry = createRegistry({ from: import.meta.url });
await registry.import('./app.mjs');

registry.watch(({ reloaded, failure }) => {
  if (failure) console.log(`${basename(failure.file)}:${failure.line}: ${failure.error}`);
  else console.log(`reloaded ${reloaded.map((file) => basename(file)).join(', ')}`);
});

const server = createServer(async (request, response) => {
  // Asking for it each time gives the current version.
  const { handle } = await registry.import('./app.mjs');
  handle(request, response);
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
