//! From text to a graph, which may break any rule that the verifier checks. Values and blocks keep their numbers.

use crate::jit::ir::*;
use crate::jit::vm::{Position, Speculation, symbols};
use rjit_runtime::classfile::BasicType;
use rjit_runtime::code::{Pc, Reg};
use serde::de::DeserializeOwned;
use std::str::FromStr;

/// The greatest number of a value or a block.
const LIMIT: u32 = 1 << 20;

type Parsed<T = ()> = Result<T, String>;

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with(';'))
}

/// The classes and members that the text names, which must be given to `symbols::declare` before it is parsed.
pub fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    lines(text).flat_map(|(_, line)| line.split('"').skip(1).step_by(2))
}

pub fn parse(text: &str, checks: Checks) -> Parsed<Graph> {
    let at_line = |number: usize| move |fault: String| format!("line {number}: {fault}");
    let mut rest = lines(text);
    let (number, first) = rest.next().ok_or("the text is empty")?;
    let mut parser = Parser::new(&mut Words::new(first), text, checks).map_err(at_line(number))?;
    for (number, line) in rest {
        parser.line(&mut Words::new(line)).map_err(at_line(number))?;
    }
    Ok(parser.graph)
}

struct Words<'a>(std::iter::Peekable<std::str::SplitWhitespace<'a>>);

impl<'a> Words<'a> {
    fn new(line: &'a str) -> Words<'a> {
        Words(line.split_whitespace().peekable())
    }

    fn next(&mut self) -> Parsed<&'a str> {
        self.0.next().ok_or_else(|| "the line ends too soon".into())
    }

    /// The next word, unless the line ends or the word is `end`.
    fn before(&mut self, end: &str) -> Option<&'a str> {
        self.0.next_if(|&word| word != end)
    }

    fn takes(&mut self, wanted: &str) -> bool {
        self.0.next_if_eq(&wanted).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Parsed {
        if self.takes(wanted) { Ok(()) } else { Err(format!("`{wanted}` is missing")) }
    }

    fn item<T: DeserializeOwned>(&mut self) -> Parsed<T> {
        item(self.next()?)
    }

    fn position(&mut self) -> Parsed<Position> {
        let body = symbols::body(self.item()?).ok_or("the method has no code")?;
        let pc = Pc(number(self.next()?)?);
        if pc.index() < body.size() { Ok(Position { body, pc }) } else { Err("the method is shorter".into()) }
    }

    fn stamp(&mut self) -> Parsed<Option<Stamp>> {
        let mut stamp = None;
        while let Some(word) = self.before("=") {
            let part = match (word, word.split_once("..")) {
                ("nonzero", _) => Stamp::NON_ZERO,
                ("zero", _) => Stamp::ZERO,
                (_, Some((low, high))) => Stamp::range(number(low)?, number(high)?),
                (_, None) => Stamp::within(item(word)?),
            };
            stamp = Some(stamp.unwrap_or(Stamp::ANY).and(part));
        }
        Ok(stamp)
    }
}

fn item<T: DeserializeOwned>(word: &str) -> Parsed<T> {
    ron::from_str(word).map_err(|error| format!("in `{word}`: {}", error.code))
}

fn number<T: FromStr>(word: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("`{word}` is not a number that fits here"))
}

/// The number in a name such as `v7` or `b2`.
fn numbered(word: &str, letter: char) -> Option<u32> {
    word.strip_prefix(letter)?.trim_end_matches(':').parse().ok().filter(|&number| number <= LIMIT)
}

struct Parser {
    graph: Graph,
    /// Numbers from here on belong to constants.
    values: u32,
    block: Option<Block>,
}

impl Parser {
    /// Makes every value and block that the text defines, so that a line can name a later one.
    fn new(first: &mut Words, text: &str, checks: Checks) -> Parsed<Parser> {
        first.expect("graph")?;
        let mut graph = Graph::new(first.position()?, checks);
        graph.stage = first.item()?;
        let count = |letter: char| {
            let numbers = lines(text).filter_map(|(_, line)| numbered(line.split_whitespace().next()?, letter));
            numbers.max().map_or(0, |last| last + 1)
        };
        let values = count('v');
        for _ in 0..values {
            graph.new_node(Op::Removed, Type::Void, &[]);
        }
        for _ in 0..count('b').max(1) {
            graph.new_block(1.0);
        }
        Ok(Parser { graph, values, block: None })
    }

    fn line(&mut self, words: &mut Words) -> Parsed {
        let first = words.next()?;
        if let Some(number) = numbered(first, 'v') {
            let ty = if first.ends_with(':') { words.item()? } else { Type::Void };
            self.node(Value(number), ty, words)?;
        } else if let Some(block) = numbered(first, 'b').map(Block) {
            self.block = Some(block);
            if let Some(frequency) = words.0.next() {
                self.graph[block].frequency = number(frequency.trim_start_matches('*'))?;
            }
        } else if first == "length" {
            let array = self.value(words.next()?)?;
            self.graph.constant_lengths.insert(array, number(words.next()?)?);
        } else {
            let block = self.block.ok_or("no block has begun")?;
            self.graph[block].end = self.end(first, words)?;
        }
        words.0.next().map_or(Ok(()), |word| Err(format!("`{word}` is one word too many")))
    }

    fn node(&mut self, value: Value, ty: Type, words: &mut Words) -> Parsed {
        let stamp = words.stamp()?;
        words.expect("=")?;
        let op = words.item()?;
        if matches!(op, Op::LoadElement(BasicType::Void, _) | Op::StoreElement(BasicType::Void, _))
            || op == Op::CopyElements(BasicType::Void)
            || matches!(op, Op::Claim(slot, _) | Op::Believe(Belief::Holds(slot, _)) if slot.ty() == BasicType::Void)
        {
            return Err("no array has elements of type Void".into());
        }
        let args = self.values(words)?;
        if !table::contract(op, ty).allows(args.len()) || matches!(op, Op::Alias | Op::Removed) {
            return Err("the operation cannot stand here with these operands".into());
        }
        if self.graph[value].op != Op::Removed {
            return Err("the value is defined twice".into());
        }
        // The verifier could not walk a circle of casts.
        if op.is_cast() && self.graph[args[0]].op == Op::Removed {
            return Err("a cast comes before its value".into());
        }
        let stamp = stamp.unwrap_or_else(|| infer::stamp(&self.graph, op, ty, &args));
        let state = self.state(words)?;
        let position = state.map_or(self.graph.entry, |state| self.graph[state].position);
        self.graph[value] = Node { op, ty, stamp, args: args.into(), state, position };
        match self.block {
            None if self.graph.is_floating(value) => {}
            None => return Err("no block has begun".into()),
            Some(block) if op == Op::Param => self.graph[block].params.push(value),
            Some(block) => self.graph[block].nodes.push(value),
        }
        Ok(())
    }

    fn end(&mut self, kind: &str, words: &mut Words) -> Parsed<End> {
        Ok(match kind {
            "Jump" => End::Jump(self.block(words.next()?)?, self.values(words)?),
            "Branch" => {
                let condition = Condition::new(words.item()?, self.value(words.next()?)?, self.value(words.next()?)?);
                End::Branch(condition, [self.block(words.next()?)?, self.block(words.next()?)?])
            }
            "Switch" => {
                let key = self.value(words.next()?)?;
                let default = self.block(words.next()?)?;
                let mut cases = Vec::new();
                for case in &mut words.0 {
                    let (key, target) = case.split_once(':').ok_or("a case is written as `1:b2`")?;
                    cases.push((number(key)?, self.block(target)?));
                }
                End::Switch { key, cases, default }
            }
            "Return" => End::Return(self.values(words)?.pop()),
            "Throw" => End::Throw(self.value(words.next()?)?),
            "Exit" => {
                let reason = words.item()?;
                let exception = self.values(words)?.pop();
                let state = self.state(words)?.ok_or("an exit needs a state")?;
                End::Exit {
                    state,
                    speculation: Speculation { position: self.graph[state].position, reason },
                    exception,
                }
            }
            _ => return Err(format!("`{kind}` starts no known line")),
        })
    }

    fn state(&mut self, words: &mut Words) -> Parsed<Option<StateId>> {
        let mut frames = Vec::new();
        while words.takes("[") {
            let position = words.position()?;
            let mut registers = Vec::new();
            while let Some(word) = words.before("]") {
                let (register, value) = word.split_once('=').ok_or("a register is written as `r0=v1`")?;
                registers.push((Reg(number(register.trim_start_matches('r'))?), self.value(value)?));
            }
            words.expect("]")?;
            frames.push(State { position, registers, caller: None, fields: Vec::new() });
        }
        while words.takes("{") {
            let object = self.value(words.next()?)?;
            let part = words.item()?;
            let value = self.value(words.next()?)?;
            words.expect("}")?;
            frames.first_mut().ok_or("fields need a frame")?.fields.push(VirtualField { object, part, value });
        }
        let mut innermost = None;
        for frame in frames.into_iter().rev() {
            innermost = Some(self.graph.new_state(State { caller: innermost, ..frame }));
        }
        Ok(innermost)
    }

    fn block(&self, word: &str) -> Parsed<Block> {
        let number = numbered(word, 'b').filter(|&number| (number as usize) < self.graph.blocks.len());
        number.map(Block).ok_or_else(|| format!("`{word}` is no block"))
    }

    /// The operands before the state.
    fn values(&mut self, words: &mut Words) -> Parsed<Vec<Value>> {
        std::iter::from_fn(|| words.before("[")).map(|word| self.value(word)).collect()
    }

    fn value(&mut self, word: &str) -> Parsed<Value> {
        if let Some(number) = numbered(word, 'v') {
            return if number < self.values { Ok(Value(number)) } else { Err(format!("`{word}` is not defined")) };
        }
        let graph = &mut self.graph;
        Ok(match word {
            "null" => graph.null(),
            "nomethod" => graph.constant(Type::Method, 0),
            _ if word.starts_with("ClassId(") => graph.floating(item(word)?, Type::Class),
            _ if word.starts_with("MethodId(") => graph.floating(item(word)?, Type::Method),
            _ if let Some(long) = word.strip_suffix('L') => graph.long(number(long)?),
            _ if let Some(float) = word.strip_suffix('f') => {
                graph.constant(Type::Float, number::<f32>(float)?.to_bits().into())
            }
            _ if let Some(double) = word.strip_suffix('d') => {
                graph.constant(Type::Double, number::<f64>(double)?.to_bits())
            }
            _ => graph.int(number(word)?),
        })
    }
}
