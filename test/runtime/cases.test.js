import assert from 'node:assert/strict';
import { test } from 'node:test';
import { caseProject, cases } from '../support/cases.js';
import { age } from '../support/oracle.js';
import { nodeMajor } from '../support/project.js';

for (const route of ['corelode', 'preloaded']) {
  test(`the cases, ${route === 'corelode' ? 'through the command' : 'preloaded, with old files'}`, async (t) => {
    const apps = cases.map((one) => caseProject(t, one));
    if (route === 'preloaded') await age();
    for (const [index, { name, about, entry, nodeArgs, exit, expected, expectedThen }] of cases.entries()) {
      await t.test(`${name}: ${about}`, () => {
        const check = (output) => {
          const { stdout, stderr, status } = apps[index][route]([...nodeArgs, entry]);
          // A newer Node may itself have changed, as 26 has in the order of an ES module entry's jobs.
          const right = stdout === output || nodeMajor < 26 ? output : apps[index].node([...nodeArgs, entry]).stdout;
          assert.deepEqual({ stdout, status }, { stdout: right, status: exit }, `${stdout}${stderr}`);
        };
        for (let run = 0; run < 3; run++) check(expected);
        if (expectedThen === undefined) return;
        apps[index].change();
        check(expectedThen);
      });
    }
  });
}
