//! Reads a crate's modules: the names that each binds and the paths that it mentions.
//!
//! It works on tokens, because the body of a macro has no syntax tree. A macro's name keeps its `!`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::Purpose;

pub type ModuleId = usize;
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub file: String,
    pub parent: Option<ModuleId>,
    /// A `use` in a function counts for the whole module.
    pub names: BTreeMap<String, Vec<Binding>>,
    pub globs: Vec<(Segments, Visibility)>,
    /// The words given to macros that stand among the items. Such a macro may define them.
    pub macro_arguments: BTreeSet<String>,
    pub mentions: BTreeSet<(Segments, Purpose)>,
}

pub struct Binding {
    pub meaning: Meaning,
    pub visibility: Visibility,
}

pub enum Meaning {
    Module(ModuleId),
    /// An item that the given module defines.
    Item(ModuleId),
    Alias(Segments),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Private,
    /// Any form of `pub`.
    Public,
}

/// The words that come just before the name of an item.
const DEFINERS: [&str; 9] = ["const", "enum", "fn", "mut", "static", "struct", "trait", "type", "union"];

/// Adds a crate's modules to the list, and gives its root.
pub fn read_crate(file: &str, modules: &mut Vec<Module>) -> ModuleId {
    let root = modules.len();
    modules.push(Module { file: file.to_owned(), ..Module::default() });
    let folder = Path::new(file).with_file_name("");
    Scanner { modules, root, id: root, folder }.items(&read_tokens(Path::new(file)));
    root
}

enum Token {
    Word(String),
    /// `::`, `..`, or a single character.
    Mark(String),
    Group(Delimiter, Vec<Token>),
    Literal(String),
}

use Token::{Group, Literal, Mark, Word};

impl Token {
    fn is(&self, text: &str) -> bool {
        matches!(self, Word(own) | Mark(own) if own == text)
    }

    fn ends_item(&self) -> bool {
        self.is(";") || matches!(self, Group(Delimiter::Brace, _))
    }
}

fn read_tokens(file: &Path) -> Vec<Token> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    simplify(text.parse().unwrap_or_else(|error| panic!("{}: {error}", file.display())))
}

fn simplify(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        tokens.push(match tree {
            TokenTree::Ident(word) => Word(word.to_string()),
            TokenTree::Group(group) => Group(group.delimiter(), simplify(group.stream())),
            TokenTree::Literal(literal) => Literal(literal.to_string()),
            TokenTree::Punct(mark) => {
                let mut text = mark.to_string();
                let is_doubled =
                    matches!(trees.peek(), Some(TokenTree::Punct(next)) if next.as_char() == mark.as_char());
                if is_doubled && mark.spacing() == Spacing::Joint && matches!(mark.as_char(), ':' | '.') {
                    trees.next();
                    text.push(mark.as_char());
                }
                Mark(text)
            }
        });
    }
    tokens
}

struct Scanner<'a> {
    modules: &'a mut Vec<Module>,
    root: ModuleId,
    id: ModuleId,
    /// Where the files of the module's children lie.
    folder: PathBuf,
}

impl Scanner<'_> {
    fn module(&mut self) -> &mut Module {
        &mut self.modules[self.id]
    }

    fn bind(&mut self, name: &str, meaning: Meaning, visibility: Visibility) {
        self.module().names.entry(name.to_owned()).or_default().push(Binding { meaning, visibility });
    }

    fn items(&mut self, tokens: &[Token]) {
        for item in tokens.split_inclusive(Token::ends_item) {
            self.item(item);
        }
    }

    fn item(&mut self, mut tokens: &[Token]) {
        let mut attributes = Vec::new();
        while let [hash, Group(_, attribute), rest @ ..] | [hash, Mark(_), Group(_, attribute), rest @ ..] = tokens
            && hash.is("#")
        {
            attributes.push(attribute.as_slice());
            tokens = rest;
        }
        if attributes.iter().any(|attribute| is_cfg_test(attribute)) {
            return;
        }
        let (visibility, tokens) = match tokens {
            [word, Group(Delimiter::Parenthesis, _), rest @ ..] | [word, rest @ ..] if word.is("pub") => {
                (Visibility::Public, rest)
            }
            _ => (Visibility::Private, tokens),
        };
        match tokens {
            [word, tree @ ..] if word.is("use") => return self.use_tree(Vec::new(), tree, visibility),
            [word, Word(name), body] if word.is("mod") => return self.child(name, body, &attributes, visibility),
            [word, _, Word(name), ..] if word.is("macro_rules") => {
                let name = format!("{name}!");
                // Only a `pub use` can show it to others, so it need not be private as well.
                self.bind(&name, Meaning::Item(self.id), Visibility::Public);
                if attributes.iter().any(|attribute| matches!(attribute, [word] if word.is("macro_export"))) {
                    let binding = Binding { meaning: Meaning::Item(self.id), visibility: Visibility::Public };
                    self.modules[self.root].names.entry(name).or_default().push(binding);
                }
            }
            [.., bang, Group(_, arguments)] | [.., bang, Group(_, arguments), _] if is_macro_call(tokens, bang) => {
                self.macro_arguments(arguments);
            }
            _ => {
                if let Some(name) = defined_name(tokens) {
                    self.bind(name, Meaning::Item(self.id), visibility);
                }
            }
        }
        self.code(tokens);
    }

    fn child(&mut self, name: &str, body: &Token, attributes: &[&[Token]], visibility: Visibility) {
        if let Group(_, items) = body {
            let file = self.module().file.clone();
            return self.enter(name, file, visibility).items(items);
        }
        let mut files: Vec<_> = attributes
            .iter()
            .filter_map(|attribute| named_file(attribute))
            .map(|file| self.folder.join(file))
            .collect();
        if files.is_empty() {
            let flat = self.folder.join(name).with_extension("rs");
            files.push(if flat.exists() { flat } else { self.folder.join(name).join("mod.rs") });
        }
        for file in files {
            self.enter(name, file.display().to_string(), visibility).items(&read_tokens(&file));
        }
    }

    /// Adds a child module, and gives its scanner.
    fn enter(&mut self, name: &str, file: String, visibility: Visibility) -> Scanner<'_> {
        let id = self.modules.len();
        self.modules.push(Module { file, parent: Some(self.id), ..Module::default() });
        self.bind(name, Meaning::Module(id), visibility);
        Scanner { modules: self.modules, root: self.root, id, folder: self.folder.join(name) }
    }

    fn macro_arguments(&mut self, arguments: &[Token]) {
        for (index, token) in arguments.iter().enumerate() {
            let is_a_type = index > 0 && [":", "::", "<", ">", "&"].iter().any(|mark| arguments[index - 1].is(mark));
            if let Word(word) = token
                && !is_a_type
            {
                self.module().macro_arguments.insert(word.clone());
            }
        }
    }

    fn use_tree(&mut self, mut path: Segments, tokens: &[Token], visibility: Visibility) {
        let mut alias = None;
        for (index, token) in tokens.iter().enumerate() {
            match token {
                Group(_, branches) => {
                    for branch in branches.split(|token| token.is(",")).filter(|branch| !branch.is_empty()) {
                        self.use_tree(path.clone(), branch, visibility);
                    }
                    return;
                }
                Mark(mark) if mark == "*" => {
                    self.mention_in_use(path.clone(), visibility);
                    self.module().globs.push((path, visibility));
                    return;
                }
                Word(word) if index > 0 && tokens[index - 1].is("as") => alias = Some(word.clone()),
                Word(word) if word != "as" && (word != "self" || path.is_empty()) => path.push(word.clone()),
                _ => {}
            }
        }
        let Some(last) = path.pop() else { return };
        let name = alias.unwrap_or(last.clone());
        // `pub use name;` only publishes a macro that is bound already.
        if path.is_empty() && name == last {
            return;
        }
        // A `use` takes both the item and the macro of a name.
        for suffix in ["", "!"] {
            let path = [path.as_slice(), &[format!("{last}{suffix}")]].concat();
            self.mention_in_use(path.clone(), visibility);
            self.bind(&format!("{name}{suffix}"), Meaning::Alias(path), visibility);
        }
    }

    fn mention_in_use(&mut self, path: Segments, visibility: Visibility) {
        let purpose = if visibility == Visibility::Public { Purpose::ReExport } else { Purpose::Use };
        self.module().mentions.insert((path, purpose));
    }

    /// Notes the paths and the `use` items in any tokens.
    fn code(&mut self, mut tokens: &[Token]) {
        loop {
            tokens = match tokens {
                [] => return,
                [hash, Group(Delimiter::Bracket, _), rest @ ..] if hash.is("#") => rest,
                [Group(_, inner), rest @ ..] => {
                    self.code(inner);
                    rest
                }
                [word, Word(_), ..] if word.is("use") => {
                    let end = tokens.iter().position(|token| token.is(";")).unwrap_or(tokens.len());
                    self.use_tree(Vec::new(), &tokens[1..end], Visibility::Private);
                    &tokens[end..]
                }
                // These start no path: a member, a function's own name, a lifetime, a macro's variable.
                [before, Word(word), rest @ ..]
                    if word != "crate" && [".", "::", "fn", "'", "$"].iter().any(|text| before.is(text)) =>
                {
                    rest
                }
                [Word(first), rest @ ..] => self.path(first, rest),
                [_, rest @ ..] => rest,
            };
        }
    }

    /// Notes the path that starts with a word, and gives the tokens after it.
    fn path<'t>(&mut self, first: &str, mut tokens: &'t [Token]) -> &'t [Token] {
        let mut path = vec![first.to_owned()];
        while let [colons, Word(word), rest @ ..] = tokens
            && colons.is("::")
        {
            path.push(word.clone());
            tokens = rest;
        }
        match tokens {
            [bang, Group(..), ..] if bang.is("!") => path.last_mut().unwrap().push('!'),
            [Group(Delimiter::Parenthesis, _), ..] => {}
            [colons, ..] if colons.is("::") => {}
            // A lone word in lower case that is not called is taken for a variable.
            _ if path.len() == 1 && !first.starts_with(char::is_uppercase) => return tokens,
            _ => {}
        }
        self.module().mentions.insert((path, Purpose::Use));
        tokens
    }
}

fn is_cfg_test(attribute: &[Token]) -> bool {
    match attribute {
        [word, Group(_, condition)] => word.is("cfg") && matches!(&condition[..], [only] if only.is("test")),
        _ => false,
    }
}

/// The file of a `path = "..."`, alone or in a `cfg_attr`.
fn named_file(attribute: &[Token]) -> Option<&str> {
    match attribute {
        [word, Group(_, arguments)] if word.is("cfg_attr") => named_file(arguments),
        [.., word, _, Literal(file)] if word.is("path") => Some(file.trim_matches('"')),
        _ => None,
    }
}

/// Whether an item is only a path, the given `!` and arguments.
fn is_macro_call(item: &[Token], bang: &Token) -> bool {
    bang.is("!") && item.get(1).is_some_and(|second| second.is("!") || second.is("::"))
}

fn defined_name(item: &[Token]) -> Option<&str> {
    let is_definer = |token: &Token| DEFINERS.iter().any(|word| token.is(word));
    let is_qualifier = |token: &Token| token.is("unsafe") || token.is("extern") || matches!(token, Literal(_));
    let position = item.iter().position(|token| !is_definer(token) && !is_qualifier(token))?;
    match &item[..=position] {
        [.., definer, Word(name)] if is_definer(definer) => Some(name),
        _ => None,
    }
}
