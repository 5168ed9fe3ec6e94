// Three callers spend 70, 20 and 10% of the time in a leaf that makes no frame.
const UNIT: u64 = 40_000_000;

#[inline(never)]
fn leaf(count: u64) -> u64 {
    (0..count).fold(1, |sum, i| (sum ^ i).wrapping_mul(31))
}

#[inline(never)]
fn large(unit: u64) -> u64 {
    leaf(7 * unit) + 1
}

#[inline(never)]
fn medium(unit: u64) -> u64 {
    leaf(2 * unit) + 2
}

#[inline(never)]
fn small(unit: u64) -> u64 {
    leaf(unit) + 3
}

fn main() {
    let unit = UNIT + std::env::args().count() as u64;
    println!("{}", large(unit) ^ medium(unit) ^ small(unit));
}
