// The same in Jest, with no transform.
test('isolateModules', () => {
  const file = require.resolve(process.env.PACKAGE, { paths: [process.env.WORKLOADS] });
  const result = require('./repeat.cjs')(() => {
    let loaded;
    jest.isolateModules(() => {
      loaded = require(file);
    });
    return loaded;
  });
  process.stdout.write(JSON.stringify(result));
}, 120_000);
