//! Prints register code, an instruction a line.

use std::fmt::{self, Display, Formatter};

use super::instr::{Code, Handler, Instr, Kind, Operand, Pc, Reg};

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for Pc {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Reg(register) => register.fmt(f),
            Operand::Imm(value) => value.fmt(f),
        }
    }
}

impl Code {
    fn mnemonic(&self, instr: &Instr) -> String {
        use Instr::*;
        match *instr {
            Const { kind: Kind::Int, bits, .. } => format!("Int {}", bits as i32),
            Const { kind: Kind::Long, bits, .. } => format!("Long {}", bits as i64),
            Const { kind: Kind::Float, bits, .. } => format!("Float {:?}", f32::from_bits(bits as u32)),
            Const { kind: Kind::Double, bits, .. } => format!("Double {:?}", f64::from_bits(bits)),
            Const { kind: Kind::Ref, .. } => "Null".into(),
            Ldc { index, .. } => format!("Ldc #{}", index.0),
            OwnClass { .. } => "OwnClass".into(),
            Move { .. } => "Move".into(),
            Binary { op, kind, .. } => format!("{op:?}.{kind:?}"),
            Negate { kind, .. } => format!("Negate.{kind:?}"),
            Convert { conversion, .. } => format!("{conversion:?}"),
            Math { function, .. } => format!("{function:?}"),
            Compare { comparison, .. } => format!("Compare.{comparison:?}"),
            If { comparison, condition, .. } => format!("If{condition:?}.{comparison:?}"),
            Goto { .. } => "Goto".into(),
            Switch { table, .. } => {
                format!("Switch {:?}", self.switches[table as usize].cases.iter().map(|c| c.0).collect::<Vec<_>>())
            }
            Return { .. } => "Return".into(),
            Throw { .. } => "Throw".into(),
            Catch { .. } => "Catch".into(),
            ArrayLoad { element, .. } => format!("ArrayLoad.{element:?}"),
            ArrayStore { element, .. } => format!("ArrayStore.{element:?}"),
            ArrayLength { .. } => "ArrayLength".into(),
            GetField { ty, index, .. } => format!("GetField.{ty:?} #{}", index.0),
            PutField { ty, index, .. } => format!("PutField.{ty:?} #{}", index.0),
            GetStatic { ty, index, .. } => format!("GetStatic.{ty:?} #{}", index.0),
            PutStatic { ty, index, .. } => format!("PutStatic.{ty:?} #{}", index.0),
            Invoke { kind, index, .. } => format!("Invoke{kind:?} #{}", index.0),
            New { index, .. } => format!("New #{}", index.0),
            NewArray { element, .. } => format!("NewArray.{element:?}"),
            NewReferenceArray { index, .. } => format!("NewReferenceArray #{}", index.0),
            NewMultiArray { index, .. } => format!("NewMultiArray #{}", index.0),
            CheckCast { index, .. } => format!("CheckCast #{}", index.0),
            InstanceOf { index, .. } => format!("InstanceOf #{}", index.0),
            MonitorEnter { .. } => "MonitorEnter".into(),
            MonitorExit { .. } => "MonitorExit".into(),
            BeginLocking { .. } => "BeginLocking".into(),
            EndLocking { .. } => "EndLocking".into(),
            RegisterFinalizer { .. } => "RegisterFinalizer".into(),
            Mark(mark) => format!("Mark.{mark:?}"),
        }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, instr) in self.instrs.iter().enumerate() {
            let mut line = format!("{index:4} [{:3}] ", self.bcis[index].0);
            if let Some((dst, _)) = instr.result() {
                line += &format!("{dst} = ");
            }
            line += &self.mnemonic(instr);
            self.for_each_operand(instr, |register| line += &format!(" {register}"));
            if let Instr::Binary { rhs: rhs @ Operand::Imm(_), .. } | Instr::If { rhs: rhs @ Operand::Imm(_), .. } =
                instr
            {
                line += &format!(" {rhs}");
            }
            self.for_each_target(Pc(index as u32), |target| line += &format!(" {target}"));
            writeln!(f, "{line}")?;
        }
        for Handler { start, end, target, class } in &self.handlers {
            let class = class.map_or("any".into(), |class| format!("#{}", class.0));
            writeln!(f, "  catch {class} in {start}..{end} at {target}")?;
        }
        Ok(())
    }
}
