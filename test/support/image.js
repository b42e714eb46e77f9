import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { printed } from './oracle.js';

/** A small app with a module of each kind, whose output depends on constants in all of them. */
export const SAMPLE = {
  'main.js': `const { price } = require('shop'); const { currency } = require('./settings');
    import('./label.mjs').then(({ label }) => console.log(label(price(12345)), currency));`,
  'settings.json': { currency: 'EUR' },
  'label.mjs': `import { unit } from './unit.mjs'; export const label = (value) => value + unit;`,
  'unit.mjs': `export const unit = ' per 東';`,
  'node_modules/shop/package.json': { exports: './lib/shop.js' },
  'node_modules/shop/lib/shop.js': 'exports.price = (count) => count * 7001 + 0.25;',
};
export const SAMPLE_OUTPUT = '86427345.25 per 東 EUR\n';

export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
export const imagesIn = (folder) => filesIn(folder).filter((path) => path.endsWith('.image'));

export const DEBUG = { NODE_DEBUG: 'corelode' };

/** From the lines of `NODE_DEBUG`: how many scripts came from the image, and how many were compiled from source. */
export function reuse({ stderr }) {
  const count = (pattern) => stderr.match(pattern)?.length ?? 0;
  const counts = { reused: count(/: reused /g), compiled: count(/: compil(ed|ing) /g) };
  assert.ok(counts.reused + counts.compiled > 0, stderr);
  return counts;
}

/** Expects the sample to run, and the start after that to take every script from the image. */
export function recovers(app, message) {
  printed(app.corelode(['main.js']), SAMPLE_OUTPUT, message);
  const warm = app.corelode(['main.js'], { env: DEBUG });
  assert.deepEqual([warm.stdout, reuse(warm).compiled], [SAMPLE_OUTPUT, 0], `${message}\n${warm.stderr}`);
}
