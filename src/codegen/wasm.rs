//! Writes WebAssembly as expressions and statements. Every value has 64 bits, addresses too.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

/// Code that gives a number. It is worked out wherever it is used, each time.
#[derive(Clone)]
pub struct Value(Vec<u8>);

/// Code that gives true or false.
#[derive(Clone)]
pub struct Test(Vec<u8>);

#[derive(Clone, Copy)]
pub enum Variable {
    Local(u32),
    Global(u32),
}

/// The end of a block, or the start of a loop.
#[derive(Clone, Copy)]
pub struct Label(u32);

/// How many bytes a number takes in memory. Only the widest has a sign.
#[derive(Clone, Copy)]
pub enum Width {
    Byte,
    Half,
    Whole,
}

type Sink<'a> = InstructionSink<'a>;

/// The parts, and then an instruction that takes them.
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

fn place(address: impl Term, offset: i64) -> (Vec<u8>, MemArg) {
    (apply([address.into().0], |it| it.i32_wrap_i64()), MemArg { offset: offset as u64, align: 0, memory_index: 0 })
}

impl Value {
    pub fn is_constant(&self) -> bool {
        // The instruction, and then a number whose bytes all have their top bit set but the last.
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
        Self(apply([], |it| match variable {
            Variable::Local(index) => it.local_get(index),
            Variable::Global(index) => it.global_get(index),
        }))
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl From<Test> for Value {
    fn from(test: Test) -> Self {
        Self(apply([test.0], |it| it.i64_extend_i32_u()))
    }
}

macro_rules! pairs {
    ($result:ident: $($(#[$doc:meta])* $name:ident = $instruction:ident),*) => {$(
        $(#[$doc])*
        fn $name(self, other: impl Term) -> $result {
            $result(apply([self.into().0, other.into().0], |it| it.$instruction()))
        }
    )*};
}

/// Anything that stands for a number.
pub trait Term: Into<Value> {
    pairs!(Test: equals = i64_eq, differs_from = i64_ne, below = i64_lt_s, at_most = i64_le_s, above = i64_gt_s, at_least = i64_ge_s);
    pairs!(Test:
        /// Without signs, so that a negative number is beyond any count.
        beyond = i64_gt_u,
        /// The same, for a place among so many.
        outside = i64_ge_u);
    pairs!(Value: rotated = i64_rotl, shifted_with_sign = i64_shr_s);

    fn load(self, width: Width, offset: i64) -> Value {
        let (address, place) = place(self, offset);
        Value(apply([address], |it| match width {
            Width::Byte => it.i64_load8_u(place),
            Width::Half => it.i64_load32_u(place),
            Width::Whole => it.i64_load(place),
        }))
    }

    /// The fraction `self / whole` of a number, rounded down, by way of floats.
    fn share_of(self, whole: impl Term, number: f64) -> Value {
        let [part, whole] = [self.into(), whole.into()].map(|it| apply([it.0], |it| it.f64_convert_i64_s()));
        Value(apply([part, whole], |it| it.f64_div().f64_const(number.into()).f64_mul().i64_trunc_sat_f64_s()))
    }

    /// About `self * part / whole`, by way of floats.
    fn times_share(self, part: impl Term, whole: impl Term) -> Value {
        let floats = [self.into(), part.into(), whole.into()].map(|it| apply([it.0], |it| it.f64_convert_i64_s()));
        Value(apply(floats, |it| it.f64_div().f64_mul().i64_trunc_sat_f64_s()))
    }
}

impl<T: Into<Value>> Term for T {}

/// They wrap round, except that a division which has no result gives up. A shift to the right ignores the sign.
macro_rules! operators {
    ($($operator:ident $name:ident $instruction:ident),*) => {$(
        operators!($operator $name $instruction for Value, &Value, Variable);
    )*};
    ($operator:ident $name:ident $instruction:ident for $($left:ty),*) => {$(
        impl<T: Term> std::ops::$operator<T> for $left {
            type Output = Value;

            fn $name(self, right: T) -> Value {
                Value(apply([Value::from(self).0, right.into().0], |it| it.$instruction()))
            }
        }
    )*};
}

operators!(Add add i64_add, Sub sub i64_sub, Mul mul i64_mul, Div div i64_div_s, Rem rem i64_rem_s);
operators!(BitAnd bitand i64_and, BitXor bitxor i64_xor, BitOr bitor i64_or, Shl shl i64_shl, Shr shr i64_shr_u);

/// Both sides are always worked out.
impl Test {
    pub fn and(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_and()))
    }

    pub fn or(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_or()))
    }

    pub fn unlike(self, other: Self) -> Self {
        Self(apply([self.0, other.0], |it| it.i32_ne()))
    }

    pub fn fails(self) -> Self {
        Self(apply([self.0], |it| it.i32_eqz()))
    }

    pub fn pick(self, yes: impl Term, no: impl Term) -> Value {
        Value(apply([yes.into().0, no.into().0, self.0], |it| it.select()))
    }
}

pub fn min(one: impl Term + Clone, other: impl Term + Clone) -> Value {
    one.clone().below(other.clone()).pick(one, other)
}

pub fn max(one: impl Term + Clone, other: impl Term + Clone) -> Value {
    one.clone().above(other.clone()).pick(one, other)
}

/// A function in the writing. Each takes numbers and returns one.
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

    pub fn finish(&self) -> Function {
        let mut function = Function::new([(self.locals - self.arguments, ValType::I64)]);
        function.raw(self.code.iter().copied()).instructions().i64_const(0).end();
        function
    }

    fn after(&mut self, code: &[u8]) -> Sink<'_> {
        self.code.extend_from_slice(code);
        Sink::new(&mut self.code)
    }

    pub fn local(&mut self) -> Variable {
        self.locals += 1;
        Variable::Local(self.locals - 1)
    }

    /// A new local with this value.
    pub fn keep(&mut self, value: impl Term) -> Variable {
        let local = self.local();
        self.set(local, value);
        local
    }

    pub fn set(&mut self, variable: Variable, value: impl Term) {
        let mut sink = self.after(&value.into().0);
        match variable {
            Variable::Local(index) => sink.local_set(index),
            Variable::Global(index) => sink.global_set(index),
        };
    }

    pub fn store(&mut self, width: Width, address: impl Term, offset: i64, value: impl Term) {
        let (address, place) = place(address, offset);
        self.after(&address);
        let mut sink = self.after(&value.into().0);
        match width {
            Width::Byte => sink.i64_store8(place),
            Width::Half => sink.i64_store32(place),
            Width::Whole => sink.i64_store(place),
        };
    }

    /// The low and the high half of a product.
    pub fn multiply(&mut self, left: impl Term, right: impl Term, has_sign: bool) -> [Variable; 2] {
        let product =
            apply(
                [left.into().0, right.into().0],
                |it| if has_sign { it.i64_mul_wide_s() } else { it.i64_mul_wide_u() },
            );
        let high = self.keep(Value(product));
        [self.keep(Value(Vec::new())), high]
    }

    pub fn call(&mut self, function: u32, arguments: &[Value]) -> Variable {
        let arguments = arguments.iter().flat_map(|it| it.0.iter().copied()).collect();
        self.keep(Value(apply([arguments], |it| it.call(function))))
    }

    pub fn give(&mut self, result: impl Term) {
        self.after(&result.into().0).return_();
    }

    pub fn bail_out(&mut self) {
        self.after(&[]).unreachable();
    }

    pub fn open_block(&mut self) -> Label {
        self.after(&[]).block(BlockType::Empty);
        self.deeper()
    }

    pub fn open_loop(&mut self) -> Label {
        self.after(&[]).loop_(BlockType::Empty);
        self.deeper()
    }

    pub fn open_if(&mut self, test: Test) {
        self.after(&test.0).if_(BlockType::Empty);
        self.deeper();
    }

    fn deeper(&mut self) -> Label {
        self.depth += 1;
        Label(self.depth)
    }

    pub fn close(&mut self) {
        self.after(&[]).end();
        self.depth -= 1;
    }

    pub fn jump(&mut self, Label(depth): Label) {
        let out = self.depth - depth;
        self.after(&[]).br(out);
    }

    pub fn jump_if(&mut self, test: Test, Label(depth): Label) {
        let out = self.depth - depth;
        self.after(&test.0).br_if(out);
    }
}
