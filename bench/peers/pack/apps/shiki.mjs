// Has hundreds of grammars behind import(), and a WebAssembly engine.
import { codeToHtml } from 'shiki';

console.log(await codeToHtml('fn main() {}', { lang: 'rust', theme: 'nord' }));
