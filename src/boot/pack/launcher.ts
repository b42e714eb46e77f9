import { nodeBuild } from '../../image/store.js';
import { evaluateLoader } from '../bundles.js';
import type { Role, start } from './loader.js';
import type { Payload } from './payload.js';

/** The first checked code of a pack. It runs in the program's realm, so all that it does is to start the loader. */
export function launch(payload: Payload, role: Role): unknown {
  const { id, loader, compiled, nodeIsFixed } = payload.manifest;
  const build = `${id} ${nodeIsFixed ? '' : nodeBuild()}`;
  const suits = compiled !== undefined && (nodeIsFixed || compiled.node === nodeBuild());
  const saved = suits ? payload.section(compiled.loader) : undefined;
  const evaluated = evaluateLoader<{ start: typeof start }>(payload.section(loader).toString('latin1'), build, saved);
  return evaluated.loader.start({ payload, role, build, code: evaluated.code, images: suits ? compiled.images : {} });
}
