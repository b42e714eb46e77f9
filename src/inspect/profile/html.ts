import { createHash } from 'node:crypto';
import type { Profile } from './profile.js';

/** The page's bundled script and style sheet. */
export interface Assets {
  readonly script: string;
  readonly style: string;
}

/** One file that needs nothing else. Its policy lets it run only its own script and fetch nothing. */
export function html({ root: _, ...shared }: Profile, { script, style }: Assets): string {
  const allow = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  // Inside a script element only `<` can start anything but text.
  const data = JSON.stringify(shared).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${allow(script)}; style-src ${allow(style)}">
<title>Corelode profile</title>
<style>${style}</style>
<body>
<noscript>This report is drawn by a script. <code>corelode profile --json</code> gives the same figures.</noscript>
<script type="application/json" id="profile">${data}</script>
<script>${script}</script>
`;
}
