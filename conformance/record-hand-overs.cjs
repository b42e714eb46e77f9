// Preloaded before Corelode. Keeps its debug lines off standard error, which many tests read, and logs each hand-over.
const fs = require('node:fs');

const { appendFileSync, writeSync } = fs;
const log = process.env.HAND_OVERS;

fs.writeSync = (fd, text, ...rest) => {
  if (fd !== 2 || typeof text !== 'string' || !/^corelode\b/i.test(text)) return writeSync(fd, text, ...rest);
  const cause = /handing ES modules to Node: (.*)/.exec(text)?.[1];
  if (cause) appendFileSync(log, `${cause.replace(/(file:)?\/\S*/g, '<file>')}\n`);
  return text.length;
};

// Corelode would take this module for the program's own code, and leave ES modules to Node from the start.
delete require.cache[__filename];
