//! A small builder over `wasm_encoder`, which lets the code generator write WebAssembly as expressions and statements:
//! `body.set(x, x + 1)`. Every value is an `i64`, even an address.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

/// An expression: encoded instructions that push one `i64`. It is evaluated afresh wherever it is used, so use
/// [`Body::bind`] to evaluate it once.
#[derive(Clone)]
pub struct Value(Vec<u8>);

/// A boolean expression: encoded instructions that push an `i32` of 0 or 1.
#[derive(Clone)]
pub struct Condition(Vec<u8>);

#[derive(Clone, Copy)]
pub enum Variable {
    Local(u32),
    Global(u32),
    /// The word at this address.
    Memory(i64),
}

/// A branch target, by its depth of nesting: the end of a block, or the start of a loop.
#[derive(Clone, Copy)]
pub struct Label(u32);

/// The type of a number in memory. The narrow types are zero-extended when they are loaded.
#[derive(Clone, Copy)]
pub enum Width {
    U8,
    U32,
    I64,
}

type Sink<'a> = InstructionSink<'a>;

/// Concatenates the operands' code, and appends the instructions that consume them.
fn apply<const N: usize>(
    parts: [Vec<u8>; N],
    write: impl for<'a, 'b> FnOnce(&'a mut Sink<'b>) -> &'a mut Sink<'b>,
) -> Vec<u8> {
    let mut parts = parts.into_iter();
    let mut code = parts.next().unwrap_or_default();
    code.extend(parts.flatten());
    write(&mut Sink::new(&mut code));
    code
}

fn as_an_i32(value: Value) -> Vec<u8> {
    apply([value.0], |it| it.i32_wrap_i64())
}

/// The code for a 32-bit address, and the immediate of a load or a store at this offset from it.
fn memory_operand(address: impl Operand, offset: i64) -> (Vec<u8>, MemArg) {
    (as_an_i32(address.into()), MemArg { offset: offset as u64, align: 0, memory_index: 0 })
}

impl Value {
    /// Whether the expression is a single `i64.const`.
    pub fn is_constant(&self) -> bool {
        // The opcode is followed by one LEB128 number, in which only the last byte has its top bit clear.
        let is_a_number = |bytes: &[u8]| bytes.iter().position(|byte| *byte < 0x80) == Some(bytes.len() - 1);
        self.0[0] == Self::from(0).0[0] && is_a_number(&self.0[1..])
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self(apply([], |it| it.i64_const(number)))
    }
}

impl From<Variable> for Value {
    fn from(variable: Variable) -> Self {
        match variable {
            Variable::Local(index) => Self(apply([], |it| it.local_get(index))),
            Variable::Global(index) => Self(apply([], |it| it.global_get(index))),
            Variable::Memory(address) => address.load(Width::I64, 0),
        }
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl From<Condition> for Value {
    fn from(test: Condition) -> Self {
        Self(apply([test.0], |it| it.i64_extend_i32_u()))
    }
}

/// Defines methods that each apply one binary instruction.
macro_rules! binary_methods {
    ($result:ident: $($(#[$doc:meta])* $name:ident = $instruction:ident),*) => {$(
        $(#[$doc])*
        fn $name(self, other: impl Operand) -> $result {
            $result(apply([self.into().0, other.into().0], |it| it.$instruction()))
        }
    )*};
}

/// Anything that converts to a [`Value`]: a constant, a variable, a condition or an expression.
pub trait Operand: Into<Value> {
    binary_methods!(Condition: equals = i64_eq, differs_from = i64_ne);
    binary_methods!(Condition: below = i64_lt_s, at_most = i64_le_s, above = i64_gt_s, at_least = i64_ge_s);
    binary_methods!(Condition:
        /// Unsigned `>`, under which a negative number is above any count.
        above_unsigned = i64_gt_u,
        /// Unsigned `>=`. As a bounds check, it catches a negative index too.
        at_least_unsigned = i64_ge_u);
    binary_methods!(Value: rotated_left = i64_rotl, shifted_with_sign = i64_shr_s);

    fn load(self, width: Width, offset: i64) -> Value {
        let (address, immediate) = memory_operand(self, offset);
        Value(apply([address], |it| match width {
            Width::U8 => it.i64_load8_u(immediate),
            Width::U32 => it.i64_load32_u(immediate),
            Width::I64 => it.i64_load(immediate),
        }))
    }

    /// `self / whole * number` in floating point, truncated to an integer.
    fn share_of(self, whole: impl Operand, number: f64) -> Value {
        let [part, whole] = [self.into(), whole.into()].map(|it| apply([it.0], |it| it.f64_convert_i64_s()));
        Value(apply([part, whole], |it| it.f64_div().f64_const(number.into()).f64_mul().i64_trunc_sat_f64_s()))
    }

    /// An estimate of `self * part / whole`, in floating point and truncated to an integer.
    fn times_share(self, part: impl Operand, whole: impl Operand) -> Value {
        let floats = [self.into(), part.into(), whole.into()].map(|it| apply([it.0], |it| it.f64_convert_i64_s()));
        Value(apply(floats, |it| it.f64_div().f64_mul().i64_trunc_sat_f64_s()))
    }
}

impl<T: Into<Value>> Operand for T {}

/// Overloads Rust's operators to build expressions. Arithmetic wraps, except that a division by zero or one that
/// overflows traps, which bails out. `>>` is a logical shift.
macro_rules! operators {
    ($($operator:ident $name:ident $instruction:ident),*) => {$(
        operators!($operator $name $instruction for Value, &Value, Variable);
    )*};
    ($operator:ident $name:ident $instruction:ident for $($left:ty),*) => {$(
        impl<T: Operand> std::ops::$operator<T> for $left {
            type Output = Value;

            fn $name(self, right: T) -> Value {
                Value(apply([Value::from(self).0, right.into().0], |it| it.$instruction()))
            }
        }
    )*};
}

operators!(Add add i64_add, Sub sub i64_sub, Mul mul i64_mul, Div div i64_div_s, Rem rem i64_rem_s);
operators!(BitAnd bitand i64_and, BitXor bitxor i64_xor, BitOr bitor i64_or, Shl shl i64_shl, Shr shr i64_shr_u);

/// None of these short-circuits: every operand is always evaluated.
impl Condition {
    pub fn and(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_and()))
    }

    pub fn or(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_or()))
    }

    pub fn xor(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_ne()))
    }

    pub fn negated(self) -> Self {
        Self(apply([self.0], |it| it.i32_eqz()))
    }

    pub fn select(self, yes: impl Operand, no: impl Operand) -> Value {
        Value(apply([yes.into().0, no.into().0, self.0], |it| it.select()))
    }
}

pub fn min(one: impl Operand + Clone, other: impl Operand + Clone) -> Value {
    one.clone().below(other.clone()).select(one, other)
}

pub fn max(one: impl Operand + Clone, other: impl Operand + Clone) -> Value {
    one.clone().above(other.clone()).select(one, other)
}

/// The body of a function that is being emitted. Every function takes `i64` arguments and returns one `i64`.
pub struct Body {
    code: Vec<u8>,
    pub arguments: u32,
    locals: u32,
    depth: u32,
}

impl Body {
    pub fn taking(arguments: u32) -> Self {
        Self { code: Vec::new(), arguments, locals: arguments, depth: 0 }
    }

    /// The encoded function. If control reaches its end, it returns 0.
    pub fn finish(&self) -> Function {
        let mut function = Function::new([(self.locals - self.arguments, ValType::I64)]);
        function.raw(self.code.iter().copied()).instructions().i64_const(0).end();
        function
    }

    /// Appends the operands' code, and returns a sink for the instruction that consumes them.
    fn emit(&mut self, code: &[u8]) -> Sink<'_> {
        self.code.extend_from_slice(code);
        Sink::new(&mut self.code)
    }

    pub fn local(&mut self) -> Variable {
        self.locals += 1;
        Variable::Local(self.locals - 1)
    }

    /// Evaluates the value once, into a new local.
    pub fn bind(&mut self, value: impl Operand) -> Variable {
        let local = self.local();
        self.set(local, value);
        local
    }

    pub fn set(&mut self, variable: Variable, value: impl Operand) {
        match variable {
            Variable::Local(index) => drop(self.emit(&value.into().0).local_set(index)),
            Variable::Global(index) => drop(self.emit(&value.into().0).global_set(index)),
            Variable::Memory(address) => self.store(Width::I64, address, 0, value),
        }
    }

    pub fn fill_with_zeros(&mut self, address: impl Operand, bytes: impl Operand) {
        self.emit(&[address.into(), 0.into(), bytes.into()].map(as_an_i32).concat()).memory_fill(0);
    }

    pub fn copy_memory(&mut self, to: impl Operand, from: impl Operand, bytes: impl Operand) {
        self.emit(&[to.into(), from.into(), bytes.into()].map(as_an_i32).concat()).memory_copy(0, 0);
    }

    pub fn store(&mut self, width: Width, address: impl Operand, offset: i64, value: impl Operand) {
        let (address, immediate) = memory_operand(address, offset);
        self.emit(&address);
        let mut sink = self.emit(&value.into().0);
        match width {
            Width::U8 => sink.i64_store8(immediate),
            Width::U32 => sink.i64_store32(immediate),
            Width::I64 => sink.i64_store(immediate),
        };
    }

    /// Emits a widening multiplication, and returns the low and the high half of the 128-bit product.
    pub fn multiply(&mut self, left: impl Operand, right: impl Operand, is_signed: bool) -> [Variable; 2] {
        let product =
            apply(
                [left.into().0, right.into().0],
                |it| if is_signed { it.i64_mul_wide_s() } else { it.i64_mul_wide_u() },
            );
        let high = self.bind(Value(product));
        // The low half is still on the operand stack, so an empty expression binds it.
        [self.bind(Value(Vec::new())), high]
    }

    pub fn call(&mut self, function: u32, arguments: &[Value]) -> Variable {
        let arguments = arguments.iter().flat_map(|it| it.0.iter().copied()).collect();
        self.bind(Value(apply([arguments], |it| it.call(function))))
    }

    pub fn return_value(&mut self, result: impl Operand) {
        self.emit(&result.into().0).return_();
    }

    /// Emits a trap, which hands the trial to the interpreter.
    pub fn bail_out(&mut self) {
        self.emit(&[]).unreachable();
    }

    pub fn open_block(&mut self) -> Label {
        self.emit(&[]).block(BlockType::Empty);
        self.deeper()
    }

    pub fn open_loop(&mut self) -> Label {
        self.emit(&[]).loop_(BlockType::Empty);
        self.deeper()
    }

    pub fn open_if(&mut self, test: Condition) {
        self.emit(&test.0).if_(BlockType::Empty);
        self.deeper();
    }

    fn deeper(&mut self) -> Label {
        self.depth += 1;
        Label(self.depth)
    }

    /// Ends the innermost block, loop or `if`.
    pub fn close(&mut self) {
        self.emit(&[]).end();
        self.depth -= 1;
    }

    pub fn jump(&mut self, Label(depth): Label) {
        let out = self.depth - depth;
        self.emit(&[]).br(out);
    }

    pub fn jump_if(&mut self, test: Condition, Label(depth): Label) {
        let out = self.depth - depth;
        self.emit(&test.0).br_if(out);
    }
}
