// ES modules that read JSON through createRequire.
import { optimize } from 'svgo';

console.log(optimize('<svg><style>a{fill:#ff0000}</style><a><rect width="1.000"/></a></svg>').data);
