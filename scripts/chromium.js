// Finds Chromium for the browser test, installing Debian's if there is none. CHROMIUM names another browser.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function find() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? [...onPath, ON_MACOS].find((path) => existsSync(path));
}

function install() {
  const apt = `${process.getuid?.() === 0 ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300`;
  try {
    execSync(`${apt} update && ${apt} install -y --no-install-recommends chromium fonts-inter`, {
      stdio: ['ignore', 'ignore', 2],
    });
  } catch (cause) {
    throw new Error('The browser test needs Chromium: install it, or set CHROMIUM to its path', { cause });
  }
  return find();
}

export const chromiumPath = find() ?? install();
