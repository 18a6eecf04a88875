//! Compiles a lowered program to a WebAssembly module with SIMD, which keeps a run in registers.
//! `www/src/runtime/kernels.ts` runs it.
//!
//! The module imports a memory that begins with [`Tables::image`], and [`library`]. It exports `run(cells, results)`,
//! which takes the addresses of [`lanes`] cell numbers and of room for their outputs, as `f64`.

mod shapes;
mod writer;

use super::lowered::{Function, Lowered};
use super::{Precision, Program, Tables};
use crate::scalar::{Binary, Unary};
use shapes::Shape;
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType, Module,
    TypeSection, ValType,
};

/// A step is one long chain of dependent operations, so several vectors are interleaved to hide latency.
const VECTORS: u32 = 4;

/// The functions that are computed one lane at a time.
const LIBRARY: [Function; 8] = [
    Function::Unary(Unary::Exp),
    Function::Unary(Unary::Sin),
    Function::Unary(Unary::Cos),
    Function::Unary(Unary::ExpM1),
    Function::Unary(Unary::Ln),
    Function::Unary(Unary::Tanh),
    Function::Binary(Binary::Pow),
    Function::Binary(Binary::Atan2),
];

// The words of the image's header. The addresses of the four tables begin at `TABLES_WORD`.
const STEPS_WORD: usize = 0;
const COLUMNS_WORD: usize = 1;
const TABLES_WORD: usize = 2;
const HEADER_WORDS: usize = 6;

/// The index of `run`, and of its type. Each follows that of the import.
const RUN: u32 = 1;

/// The cells in one call of `run`.
pub fn lanes(precision: Precision) -> u32 {
    VECTORS * Shape::of(precision).lanes
}

/// The module's import, which takes the function's number.
pub fn library(function: usize, a: f64, b: f64) -> f64 {
    LIBRARY.get(function).map_or(f64::NAN, |function| function.apply(a, b))
}

impl Tables {
    /// The first bytes of a compiled kernel's memory.
    pub fn image(&self) -> Vec<u8> {
        let [fixed, column, row, step] = self.offsets.map(|offset| 4 * HEADER_WORDS + 8 * offset);

        let mut image = Vec::with_capacity(4 * HEADER_WORDS + 8 * self.values.len());
        for word in [self.steps, self.columns, fixed, column, row, step] {
            image.extend_from_slice(&(word as u32).to_le_bytes());
        }
        for value in &self.values {
            image.extend_from_slice(&value.to_le_bytes());
        }
        image
    }
}

impl Program {
    /// `None` if the program is too large.
    pub fn wasm(&self, precision: Precision) -> Option<Vec<u8>> {
        let function = writer::run_function(&Lowered::of(self, precision))?;

        let mut types = TypeSection::new();
        types.ty().function([ValType::I32, ValType::F64, ValType::F64], [ValType::F64]);
        types.ty().function([ValType::I32, ValType::I32], []);

        let memory = MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let mut imports = ImportSection::new();
        imports.import("host", "library", EntityType::Function(0));
        imports.import("host", "memory", memory);

        let mut module = Module::new();
        module.section(&types);
        module.section(&imports);
        module.section(FunctionSection::new().function(RUN));
        module.section(ExportSection::new().export("run", ExportKind::Func, RUN));
        module.section(CodeSection::new().function(&function));
        Some(module.finish())
    }
}
