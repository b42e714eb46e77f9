import { test } from 'node:test';
import { caseProject, cases } from '../support/cases.js';
import { packsLikeNode } from '../support/packs.js';

for (const each of cases.filter(({ pack }) => pack)) {
  test(`${each.name}, packed, with its sources gone`, (t) => void packsLikeNode(caseProject(t, each), each.entry));
}
