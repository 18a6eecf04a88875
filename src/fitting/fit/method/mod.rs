//! Nonlinear least squares.

/// The arithmetic operators of a `Scalar`, through its `unary` and `binary`.
macro_rules! operators_by_primitives {
    ($type:ty) => {
        operators_by_primitives!($type: Add add, Sub sub, Mul mul, Div div);

        impl std::ops::Neg for $type {
            type Output = Self;
            fn neg(self) -> Self {
                self.unary(Unary::Neg)
            }
        }
    };
    ($type:ty: $($name:ident $method:ident),*) => {$(
        impl std::ops::$name for $type {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$name, other)
            }
        }
    )*};
}

mod extended;
mod lanes;
pub mod least_squares;
pub mod objective;
pub mod starts;
pub mod uncertainty;
