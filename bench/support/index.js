export * from './contenders.js';
export * from './edits.js';
export * from './measure.js';
export * from './options.js';
export * from './places.js';
export * from './report.js';
export * from './statistics.js';
