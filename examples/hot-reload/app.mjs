import { greeting } from './greeting.mjs';

let visits = import.meta.hot?.data.visits ?? 0;
import.meta.hot?.dispose((data) => {
  data.visits = visits;
});

export function handle(_request, response) {
  response.end(`${greeting}, visitor ${++visits}\n`);
}
