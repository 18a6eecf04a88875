//! The instructions that differ between `f32x4` and `f64x2`. A single lane always enters and leaves as an `f64`.

use crate::kernel::Precision;
use crate::kernel::lowered::{Operator, Transform};
use wasm_encoder::InstructionSink;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    precision: Precision,
    /// In one vector.
    pub lanes: u32,
}

/// Writes the first instructions in single precision, and the second in double.
macro_rules! either {
    ($shape:ident, $single:expr, $double:expr) => {
        _ = match $shape.precision {
            Precision::Single => $single,
            Precision::Double => $double,
        }
    };
}

impl Shape {
    pub fn of(precision: Precision) -> Self {
        Self { precision, lanes: u128::BITS / precision.bits() }
    }

    pub fn constant(self, code: &mut InstructionSink, bits: u64) {
        let vector = (0..self.lanes).fold(0, |vector, _| vector << self.precision.bits() | i128::from(bits));
        code.v128_const(vector);
    }

    pub fn splat(self, code: &mut InstructionSink) {
        either!(self, code.f32_demote_f64().f32x4_splat(), code.f64x2_splat());
    }

    pub fn extract(self, code: &mut InstructionSink, lane: u32) {
        either!(self, code.f32x4_extract_lane(lane as u8).f64_promote_f32(), code.f64x2_extract_lane(lane as u8));
    }

    pub fn replace(self, code: &mut InstructionSink, lane: u32) {
        either!(self, code.f32_demote_f64().f32x4_replace_lane(lane as u8), code.f64x2_replace_lane(lane as u8));
    }

    pub fn bitmask(self, code: &mut InstructionSink) {
        either!(self, code.i32x4_bitmask(), code.i64x2_bitmask());
    }

    pub fn unary(self, code: &mut InstructionSink, transform: Transform) {
        if let Transform::ShiftLeft(count) | Transform::ShiftRight(count) = transform {
            code.i32_const(count as i32);
        }
        match transform {
            Transform::Sqrt => either!(self, code.f32x4_sqrt(), code.f64x2_sqrt()),
            Transform::Floor => either!(self, code.f32x4_floor(), code.f64x2_floor()),
            Transform::ShiftLeft(_) => either!(self, code.i32x4_shl(), code.i64x2_shl()),
            Transform::ShiftRight(_) => either!(self, code.i32x4_shr_u(), code.i64x2_shr_u()),
        }
    }

    pub fn binary(self, code: &mut InstructionSink, operator: Operator) {
        match operator {
            Operator::Add => either!(self, code.f32x4_add(), code.f64x2_add()),
            Operator::Sub => either!(self, code.f32x4_sub(), code.f64x2_sub()),
            Operator::Mul => either!(self, code.f32x4_mul(), code.f64x2_mul()),
            Operator::Div => either!(self, code.f32x4_div(), code.f64x2_div()),
            Operator::Min => either!(self, code.f32x4_pmin(), code.f64x2_pmin()),
            Operator::Max => either!(self, code.f32x4_pmax(), code.f64x2_pmax()),
            Operator::Less => either!(self, code.f32x4_lt(), code.f64x2_lt()),
            Operator::AtMost => either!(self, code.f32x4_le(), code.f64x2_le()),
            Operator::Equal => either!(self, code.f32x4_eq(), code.f64x2_eq()),
            Operator::And => _ = code.v128_and(),
            Operator::Or => _ = code.v128_or(),
            Operator::Xor => _ = code.v128_xor(),
        }
    }
}
