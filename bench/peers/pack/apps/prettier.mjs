// Imports its parsers on demand.
import { format } from 'prettier';

console.log(await format('a{color:red}', { parser: 'css' }), await format('let a:number=1', { parser: 'typescript' }));
