//! Executes instructions on a block of cells, with the accumulator in the processor's registers.
//!
//! What touches a vector must be inlined into the function that has the processor's features. Hence no closures.

use super::adaptive::{Average, Update};
use super::instruction::{Instruction, Opcode, Operand, Source};
use super::lanes::{Lane, VECTORS, Vectors};
use crate::kernel::lowered::{Function, Operator, Transform};
use fearless_simd::prelude::*;
use std::cell::Cell;

/// The vectors of an update that are made together.
pub(super) const VECTORS_IN_PART: usize = 4;

pub(super) type Linked<'m, V, E> = Instruction<&'m Vectors<V>, &'m Cell<E>>;
pub(super) type UpdatePart<'m, V, E> = Update<&'m [Cell<V>; VECTORS_IN_PART], &'m Cell<E>>;

#[inline(always)]
fn read<V: Copy>(slot: &Vectors<V>) -> [V; VECTORS] {
    let mut vectors = [slot[0].get(); VECTORS];
    for index in 0..VECTORS {
        vectors[index] = slot[index].get();
    }
    vectors
}

#[inline(always)]
fn mask<S: Simd, V: SimdFloat<S>>(simd: S, lanes: V::Mask) -> V {
    let none = V::Bits::splat(simd, Default::default());
    lanes.select(V::from_bits(!none), V::from_bits(none))
}

/// Whether a lane of `running` is outside `mask`.
#[inline(always)]
fn any_outside<S: Simd, V: SimdFloat<S>>(simd: S, running: &Vectors<V>, mask: [V; VECTORS]) -> bool {
    let none = V::Bits::splat(simd, Default::default());
    let mut outside = none;
    for index in 0..VECTORS {
        outside |= running[index].get().to_bits() & !mask[index].to_bits();
    }
    outside.simd_eq(none).any_false()
}

#[inline(always)]
fn binary<S: Simd, V: SimdFloat<S>>(simd: S, operator: Operator, mut a: [V; VECTORS], b: [V; VECTORS]) -> [V; VECTORS] {
    macro_rules! each {
        (|$a:ident, $b:ident| $value:expr) => {
            for index in 0..VECTORS {
                let $a = a[index];
                let $b = b[index];
                a[index] = $value;
            }
        };
    }
    match operator {
        Operator::Add => each!(|a, b| a + b),
        Operator::Sub => each!(|a, b| a - b),
        Operator::Mul => each!(|a, b| a * b),
        Operator::Div => each!(|a, b| a / b),
        Operator::Min => each!(|a, b| b.simd_lt(a).select(b, a)),
        Operator::Max => each!(|a, b| a.simd_lt(b).select(b, a)),
        Operator::Less => each!(|a, b| mask(simd, a.simd_lt(b))),
        Operator::AtMost => each!(|a, b| mask(simd, a.simd_le(b))),
        Operator::Equal => each!(|a, b| mask(simd, a.simd_eq(b))),
        Operator::And => each!(|a, b| V::from_bits(a.to_bits() & b.to_bits())),
        Operator::Or => each!(|a, b| V::from_bits(a.to_bits() | b.to_bits())),
        Operator::Xor => each!(|a, b| V::from_bits(a.to_bits() ^ b.to_bits())),
    }
    a
}

#[cold]
#[inline(never)]
fn call_library<S: Simd, V: SimdFloat<S, Element: Lane>>(
    function: Function,
    operands: [&Vectors<V>; 4],
    results: &mut [V; VECTORS],
) {
    for (index, vector) in results.iter_mut().enumerate() {
        let [a, b, is_valid, running] = operands.map(|slot| slot[index].get());
        for (lane, value) in vector.as_mut_slice().iter_mut().enumerate() {
            if running[lane].is_set() && !is_valid[lane].is_set() {
                *value = Lane::rounded(function.apply(a[lane].into(), b[lane].into()));
            }
        }
    }
}

/// The first instruction must fill the accumulator. Says whether a `running` lane was outside a watched mask.
#[inline(always)]
pub(super) fn execute<S: Simd, V: SimdFloat<S, Element: Lane>>(
    simd: S,
    instructions: &[Linked<V, V::Element>],
    running: &Vectors<V>,
) -> bool {
    let mut is_alarmed = false;
    let mut accumulator = [V::splat(simd, Default::default()); VECTORS];
    for instruction in instructions {
        macro_rules! uniform {
            () => {
                V::splat(simd, instruction.uniform.get())
            };
        }
        // Replaces each vector `a` of the accumulator, given those in the same position of the instruction's slots.
        macro_rules! each {
            (|$a:ident $(, $b:ident $(, $c:ident)?)?| $value:expr) => {
                for index in 0..VECTORS {
                    let $a = accumulator[index];
                    $(let $b = instruction.slots[0][index].get();
                    $(let $c = instruction.slots[1][index].get();)?)?
                    accumulator[index] = $value;
                }
            };
        }

        if let Some(slot) = instruction.load {
            accumulator = read(slot);
        }
        match instruction.opcode {
            Opcode::Keep => {}
            Opcode::Broadcast => each!(|_a| uniform!()),
            Opcode::Add => each!(|a, b| a + b),
            Opcode::AddUniform => each!(|a| a + uniform!()),
            Opcode::AddProduct => each!(|a, b, c| a + b * c),
            Opcode::AddScaled => each!(|a, b| a + b * uniform!()),
            Opcode::Sub => each!(|a, b| a - b),
            Opcode::SubFrom => each!(|a, b| b - a),
            Opcode::SubUniform => each!(|a| a - uniform!()),
            Opcode::SubFromUniform => each!(|a| uniform!() - a),
            Opcode::SubScaled => each!(|a, b| a - b * uniform!()),
            Opcode::Mul => each!(|a, b| a * b),
            Opcode::MulUniform => each!(|a| a * uniform!()),
            Opcode::Square => each!(|a| a * a),
            Opcode::AndUniform => each!(|a| V::from_bits(a.to_bits() & uniform!().to_bits())),
            Opcode::Xor => each!(|a, b| V::from_bits(a.to_bits() ^ b.to_bits())),
            Opcode::AtMost => each!(|a, b| mask(simd, a.simd_le(b))),
            Opcode::Unary(Transform::Sqrt) => each!(|a| a.sqrt()),
            Opcode::Unary(Transform::Floor) => each!(|a| a.floor()),
            Opcode::Unary(Transform::ShiftLeft(count)) => each!(|a| V::from_bits(a.to_bits() << count)),
            Opcode::Unary(Transform::ShiftRight(count)) => each!(|a| V::from_bits(a.to_bits() >> count)),
            Opcode::Binary { operator, other, is_swapped } => {
                // Each case is written out, so that the other operand never needs registers of its own.
                macro_rules! with {
                    ($other:expr) => {
                        if is_swapped {
                            binary(simd, operator, $other, accumulator)
                        } else {
                            binary(simd, operator, accumulator, $other)
                        }
                    };
                }
                accumulator = match other {
                    Source::Accumulator => binary(simd, operator, accumulator, accumulator),
                    Source::Slot => with!(read(instruction.slots[0])),
                    Source::Uniform => with!([uniform!(); VECTORS]),
                };
            }
            Opcode::Library(function) => {
                let [a, b, is_valid] = instruction.slots;
                if any_outside(simd, running, read(is_valid)) {
                    // A copy, because an accumulator with an address would live in memory.
                    let mut patched = accumulator;
                    call_library(function, [a, b, is_valid, running], &mut patched);
                    accumulator = patched;
                }
            }
            Opcode::Watch => is_alarmed |= any_outside(simd, running, accumulator),
            Opcode::WatchSize => {
                let mut is_outside = V::Mask::splat(simd, false);
                for index in 0..VECTORS {
                    let size = accumulator[index].to_bits() & uniform!().to_bits();
                    // A lane that has stopped counts as 0. Should its bound be NaN, a false alarm costs only time.
                    let size = V::from_bits(size & running[index].get().to_bits());
                    is_outside |= !size.simd_le(instruction.slots[0][index].get());
                }
                is_alarmed |= is_outside.any_true();
            }
        }
        if let Some(slot) = instruction.store {
            for index in 0..VECTORS {
                slot[index].set(accumulator[index]);
            }
        }
    }
    is_alarmed
}

#[inline(always)]
pub(super) fn update<S: Simd, V: SimdFloat<S>>(simd: S, part: &UpdatePart<V, V::Element>) {
    // The factors are read once, because for all the compiler knows, a store might overwrite them.
    macro_rules! operands {
        ($average:expr) => {{
            let Average { current, next, decay, weight, unbias } = $average;
            (current, next, V::splat(simd, decay.get()), V::splat(simd, weight.get()), V::splat(simd, unbias.get()))
        }};
    }
    macro_rules! advance {
        ($operands:ident[$index:ident], $input:expr) => {{
            let (current, next, decay, weight, unbias) = $operands;
            let average = decay * current[$index].get() + weight * $input;
            next[$index].set(average);
            average * unbias
        }};
    }

    let eps = V::splat(simd, part.eps.get());
    let mean_square = operands!(part.mean_square);
    let mut rates = [eps; VECTORS_IN_PART];
    for index in 0..VECTORS_IN_PART {
        rates[index] = match part.rate {
            Operand::Slot(rate) => rate[index].get(),
            Operand::Uniform(rate) => V::splat(simd, rate.get()),
        };
    }
    // All roots come first, so that the divider never waits for one.
    let mut directions = [eps; VECTORS_IN_PART];
    let mut roots = directions;
    for index in 0..VECTORS_IN_PART {
        directions[index] = part.gradient[index].get();
        roots[index] = advance!(mean_square[index], directions[index] * directions[index]).sqrt();
    }
    if let Some(mean) = part.mean {
        let mean = operands!(mean);
        for index in 0..VECTORS_IN_PART {
            directions[index] = advance!(mean[index], directions[index]);
        }
    }
    for index in 0..VECTORS_IN_PART {
        part.next[index].set(part.x[index].get() - rates[index] * (directions[index] / (roots[index] + eps)));
    }
}
