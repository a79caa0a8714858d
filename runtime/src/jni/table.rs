//! A table of functions, as C code indexes it.

const TABLE_LENGTH: usize = 236;

pub struct Table(pub [usize; TABLE_LENGTH]);

/// Fills consecutive slots of a function table: `slots!(table, first, functions...)`.
macro_rules! slots {
    ($table:expr, $first:expr, $($function:expr),+ $(,)?) => {
        for (index, function) in [$($function as *const () as usize),+].into_iter().enumerate() {
            $table.0[$first + index] = function;
        }
    };
}
pub(super) use slots;
