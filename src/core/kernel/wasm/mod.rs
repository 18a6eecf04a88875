//! Compiles a program to a WebAssembly module with SIMD, which keeps a run in registers where the interpreter of
//! `cpu.rs` goes through memory. The two give the same bits. `www/src/runtime/kernels.ts` runs it.
//!
//! The module imports a memory that begins with [`Tables::image`], and the library's `unary` and `binary`. It exports
//! `run(cells, results)`, which takes the addresses of [`LANES`] cell numbers and of room for their outputs.

mod lowering;
mod writer;

use super::{Program, Tables};
use crate::scalar::{Binary, Unary};
use lowering::Lowered;
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType, Module,
    TypeSection, ValType,
};

/// A step is one long chain of dependent operations, so several vectors of two cells are interleaved to hide latency.
const VECTORS: u32 = 4;
pub const LANES: u32 = 2 * VECTORS;
/// Engines allow a function 50,000 locals.
const MAX_NODES: usize = 8000;

/// The operations that the library does one lane at a time, by their numbers in its imports.
pub const LIBRARY_UNARY: [Unary; 6] = [Unary::Exp, Unary::Sin, Unary::Cos, Unary::ExpM1, Unary::Ln, Unary::Tanh];
pub const LIBRARY_BINARY: [Binary; 2] = [Binary::Pow, Binary::Atan2];

// The words of the image's header. The addresses of the four tables begin at `TABLES_WORD`.
const STEPS_WORD: usize = 0;
const COLUMNS_WORD: usize = 1;
const TABLES_WORD: usize = 2;
const HEADER_WORDS: usize = 6;

/// The index of `run`, and of its type. Each follows those of the two imports.
const RUN: u32 = 2;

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
    pub fn wasm(&self) -> Option<Vec<u8>> {
        let lowered = Lowered::of(self);
        if lowered.nodes.len() > MAX_NODES {
            return None;
        }
        let function = writer::run_function(self, &lowered);

        let mut types = TypeSection::new();
        types.ty().function([ValType::I32, ValType::F64], [ValType::F64]);
        types.ty().function([ValType::I32, ValType::F64, ValType::F64], [ValType::F64]);
        types.ty().function([ValType::I32, ValType::I32], []);

        let memory = MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let mut imports = ImportSection::new();
        imports.import("host", "unary", EntityType::Function(0));
        imports.import("host", "binary", EntityType::Function(1));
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
