import { extent, line, scaleLinear } from 'd3';

const values = [3, 1, 4, 1, 5];
const y = scaleLinear(extent(values), [100, 0]);
console.log(line((_, index) => index * 10, y)(values));
