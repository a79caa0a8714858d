//! What each instruction reads and writes, and where control goes from it.

use super::instr::{BinaryOp, Code, Condition, Conversion, Handler, Instr, Kind, Operand, Pc, Reg};
use crate::classfile::BasicType;

impl Kind {
    /// The computational type of a value of type `ty`, which is not `void`.
    pub fn of(ty: BasicType) -> Kind {
        match ty {
            BasicType::Long => Kind::Long,
            BasicType::Float => Kind::Float,
            BasicType::Double => Kind::Double,
            BasicType::Reference => Kind::Ref,
            _ => Kind::Int,
        }
    }

    /// Whether bytecode gives the value two slots.
    pub fn is_wide(self) -> bool {
        matches!(self, Kind::Long | Kind::Double)
    }
}

impl Conversion {
    pub fn result(self) -> Kind {
        use Conversion::*;
        match self {
            L2I | F2I | D2I | I2B | I2C | I2S => Kind::Int,
            I2L | F2L | D2L => Kind::Long,
            I2F | L2F | D2F => Kind::Float,
            I2D | L2D | F2D => Kind::Double,
        }
    }
}

impl Condition {
    /// Whether it holds for a comparison that gave `order`.
    pub fn holds(self, order: i32) -> bool {
        [order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0][self as usize]
    }

    /// The condition that holds with the operands exchanged.
    pub fn swapped(self) -> Condition {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
        }
    }
}

impl Pc {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> Pc {
        Pc(self.0 + 1)
    }
}

impl Reg {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl Instr {
    /// The register written, with the kind it gets. A `Move` has its source's kind.
    pub fn result(&self) -> Option<(Reg, Option<Kind>)> {
        use Instr::*;
        let (dst, kind) = match *self {
            Move { dst, .. } => return Some((dst, None)),
            Const { dst, kind, .. } | Ldc { dst, kind, .. } | Binary { dst, kind, .. } | Negate { dst, kind, .. } => {
                (dst, kind)
            }
            Convert { conversion, dst, .. } => (dst, conversion.result()),
            Math { dst, .. } => (dst, Kind::Double),
            Compare { dst, .. } | ArrayLength { dst, .. } | InstanceOf { dst, .. } => (dst, Kind::Int),
            BeginLocking { dst } => (dst, Kind::Int),
            ArrayLoad { element: ty, dst, .. } | GetField { ty, dst, .. } | GetStatic { ty, dst, .. } => {
                (dst, Kind::of(ty))
            }
            Invoke { dst, .. } => dst?,
            OwnClass { dst } | Catch { dst } | New { dst, .. } => (dst, Kind::Ref),
            NewArray { dst, .. } | NewReferenceArray { dst, .. } | NewMultiArray { dst, .. } => (dst, Kind::Ref),
            _ => return None,
        };
        Some((dst, Some(kind)))
    }

    pub fn can_throw(&self) -> bool {
        use Instr::*;
        match self {
            Binary { op, kind, rhs, .. } => {
                matches!((op, kind, rhs), (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long, Operand::Reg(_)))
            }
            Const { .. } | OwnClass { .. } | Move { .. } | Negate { .. } | Convert { .. } | Compare { .. } => false,
            Math { .. } => false,
            If { .. } | Goto { .. } | Switch { .. } | Return { .. } | Catch { .. } | BeginLocking { .. } => false,
            _ => true,
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Instr::Goto { .. } | Instr::Switch { .. } | Instr::Return { .. } | Instr::Throw { .. })
    }
}

impl Code {
    pub fn for_each_operand(&self, instr: &Instr, mut visit: impl FnMut(Reg)) {
        use Instr::*;
        let mut all = |registers: &[Reg]| registers.iter().for_each(|&register| visit(register));
        match *instr {
            Const { .. } | Ldc { .. } | OwnClass { .. } | Goto { .. } | Catch { .. } | GetStatic { .. } => {}
            New { .. } | BeginLocking { .. } => {}
            Move { src, .. } | Negate { src, .. } | Convert { src, .. } | Switch { src, .. } => all(&[src]),
            Throw { src } | PutStatic { src, .. } | CheckCast { src, .. } | InstanceOf { src, .. } => all(&[src]),
            MonitorEnter { src } | MonitorExit { src } | EndLocking { src } | RegisterFinalizer { src } => all(&[src]),
            Binary { lhs, rhs, .. } | If { lhs, rhs, .. } => match rhs {
                Operand::Reg(rhs) => all(&[lhs, rhs]),
                Operand::Imm(_) => all(&[lhs]),
            },
            Math { lhs, rhs, .. } | Compare { lhs, rhs, .. } => all(&[lhs, rhs]),
            Return { src } | Mark(super::instr::Mark::Exit(src)) => all(src.as_slice()),
            Mark(_) => {}
            ArrayLoad { array, index, .. } => all(&[array, index]),
            ArrayStore { array, index, src, .. } => all(&[array, index, src]),
            ArrayLength { array: object, .. } | GetField { object, .. } => all(&[object]),
            PutField { object, src, .. } => all(&[object, src]),
            Invoke { args: list, .. } | NewMultiArray { lengths: list, .. } => all(self.list(list)),
            NewArray { length, .. } | NewReferenceArray { length, .. } => all(&[length]),
        }
    }

    /// Where the instruction at `pc` may jump to, other than the next one and handlers.
    pub fn for_each_target(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        match self.instrs[pc.index()] {
            Instr::If { target, .. } | Instr::Goto { target } => visit(target),
            Instr::Switch { table, .. } => {
                let table = &self.switches[table as usize];
                table.cases.iter().for_each(|&(_, target)| visit(target));
                visit(table.default);
            }
            _ => {}
        }
    }

    /// Where control goes when the instruction at `pc` completes normally.
    pub fn for_each_successor(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        if self.instrs[pc.index()].falls_through() {
            visit(pc.next());
        }
        self.for_each_target(pc, visit);
    }

    /// The handlers that an exception thrown at `pc` can reach, in the order that they are tried.
    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = &Handler> {
        let mut caught = false;
        let mut covering = self.handlers.iter().filter(move |handler| handler.start <= pc && pc < handler.end);
        std::iter::from_fn(move || {
            if caught {
                return None;
            }
            let handler = covering.next()?;
            caught = handler.class.is_none();
            Some(handler)
        })
    }
}
