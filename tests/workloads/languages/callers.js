#!/usr/bin/env node
// Three callers spend 70, 20 and 10% of the time in a leaf.
const UNIT = 40000000;

function leaf(count) {
    let sum = 1;
    for (let i = 0; i < count; i++) sum = Math.imul(sum ^ i, 31);
    return sum;
}

const large = () => leaf(7 * UNIT);
const medium = () => leaf(2 * UNIT);
const small = () => leaf(UNIT);

console.log(large() ^ medium() ^ small());
