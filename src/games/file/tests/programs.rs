//! A grammar-based generator of random game files, for differential tests. Every program passes the checker, but its
//! trials may still meet faults.
//!
//! In a production, `$` and a letter is a nonterminal: `$N` is a number, `$B` a test, `$S` a small number, `$T` a
//! statement, `$V` a local, `$L` a list, `$H` a record, `$R` a table row, `$D` dice and `$W` a word. A production that
//! starts with `!` rolls dice or has a side effect. One that starts with `?` is likely to fault, and so is seldom
//! chosen.

use crate::dice::{Dice, Seed, Stream};

/// A nonterminal's letter, its leaf productions, and its recursive productions. Each list is separated by `; `.
struct Productions(char, &'static str, &'static str);

const NUMBERS: Productions = Productions(
    'N',
    "0; 1; 2; 3; 5; -1; 40; ?9223372036854775807; $V; $V; $V; $V; x; y; level; !d6; !d4; !d2; !2d3; !3d2",
    "($N + $N); ($N + $N); ($N - $N); ($N * $N); ($N / (2 * $S - 3)); ($N % 3); ($N % (2 * $S - 3)); ?($N / $N); ?($N % $N); \
     -($N); abs($N); min($N, $N); max($N, $N, $N); if($B, $N, $N); divide_up($N, 2); (0 + $B); \
     !($S)d3; !hits(($S)d4, $N); !3d3kh2; !($S)d2kl($S); !3d2dl1; !3d3dh($S); !2dF; !2d{0, 0, 2}; !hits(3d3kh2, 2); \
     !sum(pool(2d3)); !count(f >= $N for f in pool(($S)d3)); !pool(3d2)[2]; !max(pool(2d4)); !pick(1..3); !twist($N); \
     !pick([$N, $N]); !blow; ?!($N)d($N); !2d3ro1; !($S)d3min2; !hits(3d3ro<3kh2, 3); \
     round($N * 1.5); floor(($N + 0.25) * -12.75); ceil($N / 0.3); round(1000 * min($N, 2.5) / (0.5 + $S)); (0 + ($N % 0.75 > 0.3))",
);
const TESTS: Productions = Productions(
    'B',
    "true; false; ($V > 1); (x < y); !chance(1, 3); !(d4 > 2); !chance(risk)",
    "($N < $N); ($N <= $N); ($N == $N); ($N != $N); ($N >= $N); ($N > $N); ($B and $B); ($B or $B); (not $B); \
     ($N in 1..3); ($N in [1, $N]); !chance($N, 4)",
);
const SMALL: Productions = Productions('S', "0; 1; 2; 3; level; ($V % 4)", "($N % 4); max(0, min(3, $N))");
const STATEMENTS: Productions = Productions(
    'T',
    "let @ = $N; let @ = $N; let @ = $N; x += $N; x += $N; y -= $N; y = $N; x *= $S; $V = $N; $V += $N",
    "if $B:{$T}; if $B:{$T}elif $B:{$T}else:{$T}; for @ in 1..$S:{$T}; match $S:{0:{$T}1, 2:{$T}else:{$T}}; ?require $B",
);

/// The further productions that only large programs use.
const MORE: [Productions; 8] = [
    Productions(
        'N',
        "hero.hp; len(hand); len(pile); !2d4!; !bump(); !12d6; !9d6kh3",
        "len($L); sum($L); count($L); count(n > $N for n in $L); sum(n * $N for n in $L if $B); max($L + [0]); ?min($L); \
         least(n % 3 for n in $L + [4]); most(abs(n) for n in [1] + $L); index_of($L, $N); ($L + [7])[1]; ?$L[$N]; \
         $H.hp; $H.hp; len($H.bag); $H.bag[1]; $R.cost; !$R.harm; !roll($D); !hits(dice(($S)d6), 4); ?!hits($D, 2); \
         !pick($L + [2]); !deck($L + [3]).draw(); ?!hand.pop(); ?!pile.draw(); !ask($N); !($S + 250)d2; len(grid[1 + $S % 2]); \
         index_of(grid, $L); index_of(party, $H); sum(digest(line) for line in copy(grid)); digest($L); !d($S + 2)!; \
         !3d4rr<3; !($S)d4x; !hits(3d6ro1x>=5kh3, 4); !sum(pool(2d{0, 1, 1, 3}x=1min1)); !2d4rr2!; !pick(perils, weight = cost).cost; \
         !hits(swarm, 3); !sum(pool(swarm)); !volley; slip(b = $N); slip($N, $N); len([a + b for a in $L for b in 1..$S]); \
         round(sum([0.5, $N * 0.25])); len(crowd); digest(flatten(copy([hand, hand]))); \
         len(deck([it for it in perils], copies = cost)); round(($N + 123456.789) * 4321.5 / -0.37)",
    ),
    Productions(
        'B',
        "(mood == \"calm\")",
        "($L == $L); ($L != $L); ($N in $L); ($N not in pile); any(n > $N for n in $L); all($B for n in $L); \
         ($H == $H); ($W == $W); ($R == $R); ($L in grid); (grid == [$L, $L]); (friend != none); $H.ready",
    ),
    Productions(
        'L',
        "hand; hand; [1, 2, 2]; steps; !pool(3d6); hero.bag; [n for n in pile]",
        "[$N, $N]; [$N]; ($L + $L); ([$N] * $S); [n + $N for n in $L if $B]; [n for n in $S..$S + 9]; sorted($L); \
         reversed($L); highest($L, $S); lowest($L, $S); copy($L); !pool(($S)d6); !pool(9d10); !pool(4d6!kh($S)); \
         grid[1 + $S % 2]; $H.bag; if($B, $L, $L); ?([0] * $N); !pool(dice(2d4)); !sorted(pool(70d50)); \
         order(n % 3 for n in $L); !shuffled($L); ($L + [1, 2, 3])[2..1 + $S % 3]; ?slice($L, $S, $N); flatten([$L, $L]); \
         !deck($L + [1, 2, 3]).draw($S); ?!pile.draw($S); [n * 1000003 for n in $L]; [it.cost for it in order(-it.cost for it in perils)]",
    ),
    Productions(
        'H',
        "hero; party[1]; ?friend; !Hero(); !pick(party)",
        "!Hero(hp = $N); copy($H); party[1 + $S % 2]; most(h.hp for h in party); copy([$H, hero, hero])[3]; ?party[$N]",
    ),
    Productions(
        'R',
        "perils[1]; perils[\"Fog\"]; !pick(perils); !perils.at(d6); !deck(perils).draw()",
        "perils.at(1 + $N % 6); ?perils[$N]",
    ),
    Productions(
        'D',
        "dice(blow); hero.weapon; dice(2d4 - 1); dice(4d6kh3)",
        "dice(($S)d6 + 2 * d4!); dice($R.harm); dice(2 * blow - d4)",
    ),
    Productions('W', "\"calm\"; \"wild\"; mood", "if($B, \"calm\", \"wild\")"),
    Productions(
        'T',
        "hand.add($N); pile.add($N); hand += $L; pile += $L; hand = copy($L); $H.hp -= $N; $H.ready = $B; $H.bag[1] = $N; \
         hand.insert(1 + $S % (1 + len(hand)), $N); ?hand.remove($N); ?hand[$N] = $N; ?$L.add(1); hand.clear(); mood = $W; \
         friend = $H; hero = $H; party.add($H); grid[2] = copy($L); grid[1].add($N); track seen = ~$N; track by_mood = ~$N by mood; \
         track keyed = ~$N by ~$S * 20 - 1; track rows = ~$R; say \"{x} and {hand}\"; choose @ from 0..$S default ~$N; \
         choose @ default ~$B; choose @ from [1, 2, 2, 5] default ~if($B, 1, 5) opposed when ~$B; \
         choose @ from $L + [8] where % % 2 == 0 default ~$N; choose @ from [4, 6, 4] where % > ~$S; x = digest($L); act($N); scene; \
         track steps += ~$S by ~$W; track grid_of = ~$B by ~$S, ~$B; track lined = ~$N against ~$S; track parted = ~$N split mood; \
         crowd.add($H); pile = deck($L); pile += [n for n in pile]",
        "for @ in $L:{$T}; for @ in 1..3:{if $B:{continue}$T\nif $B:{break}}; if $B:{$T\nend lose}; if $B:{return}; \
         while $B and spins < 4:{spins += 1\n$T}; if len(pile) > 0:{x += pile.draw()}; if 2 in hand:{hand.remove(2)}; \
         if len(hand) > 0:{y += hand.pop()}; for h in party:{h.hp += $N}; if $B:{let own = $L\nown += [$N]\ny = own[1] + len(own)}; \
         if $B:{let faces = pool(($S + 5)d8)\nx += count(f > 4 for f in faces) + max(faces)}; \
         if $B:{choose who from party default ~$H\nwho.hp += 1}; if $B:{choose foe from party where foe.hp > 3 default least(h.hp for h in party if h.hp > 3)\nfoe.hp -= 1}; \
         if $B:{choose peril from perils default ~$R\ny += peril.cost}; \
         if $B:{choose way from [\"calm\", \"wild\"] default ~$W\nmood = way}; if len(crowd) > 0:{crowd.draw().hp += 1}; \
         if $B:{choose some from $L + [1, 2] take 0..2\nx += digest(some)}; if $B:{choose two from [3, 1, 2] take 2 default [2, 3]\ny += two[1]}; \
         if $B:{choose line from grid + [[1]] default ~$L\ny += len(line)}; match $N:{..0:{$T}1..4:{$T}5..:{$T}}",
    ),
];

/// A name, its declaration, and a line for the end of `play` that hashes its value into the metric `y`. A declaration
/// is included if the program uses its name, and may itself use names that are further down this list.
const DECLARATIONS: [(&str, &str, &str); 22] = [
    ("act", "def act(v0):{$T\n$T}", ""),
    ("ask", "def ask(v0):{choose picked from 1..3 default v0\nif picked == 2 and x > 30:{end lose}return picked}", ""),
    ("twist", "def twist(v0):{let die = d3\nreturn if(die > v0, die, level - d2)}", ""),
    ("bump", "def bump():{x += 1\nreturn x}", ""),
    ("slip", "def slip(a = 2, b = level):{hidden let gap = a - b\nreturn a % 5 + b % 7}", ""),
    ("crowd", "let crowd = deck([Hero(), Hero(hp = 1)])", ""),
    ("friend", "let friend = if(level > 9, Hero(), none)", ""),
    ("party", "let party = [Hero() for seat in 1..2]", "y = digest([y] + [h.hp for h in party])"),
    ("hero", "let hero = Hero()", "y = digest([y, hero.hp, hero.ready] + hero.bag)"),
    ("Hero", "record Hero:{hp = 4 + level\nready = true\nbag = [1, level]\nweapon = dice(d6 + 1)}", ""),
    ("grid", "let grid = [[1, 2, 2], [level]]", "y = digest([y] + grid[1] + grid[2])"),
    ("hand", "let hand = [3, 1, 2]", "y = digest([y] + hand)"),
    ("pile", "let pile = deck(1..5)", "y = digest([y] + [n for n in pile])"),
    ("mood", "let mood = if(level > 9, \"wild\", \"calm\")", "y += mood == \"wild\""),
    ("digest", "def digest(list):{let all = 0\nfor n in list:{all = (31 * all + n % 1000) % 1000003}return all}", ""),
    (
        "perils",
        "table perils:{roll | name | cost | harm | weight | copies\n1-3 | Fog | 1 | 2 | 3 | 2\n4+ | Ice | 4 | 2d4+1 | 1 | 3}",
        "",
    ),
    ("spins", "let spins = 0", ""),
    ("steps", "param steps = [2, 0, 5]", ""),
    ("blow", "param blow = 2d2+1", ""),
    ("swarm", "param swarm = 4d4", ""),
    ("volley", "param volley = 4d6kh3-2", ""),
    ("risk", "param risk = 37.5%", ""),
];

struct Generator {
    dice: Stream,
    is_large: bool,
    /// Whether side effects are forbidden here, as they are inside `where`, `default` and `track`.
    is_pure: bool,
    /// Whether the body of the function `act` is being generated, which must not call itself.
    is_in_act: bool,
    /// The integer locals that are in scope, for each open block.
    locals: Vec<Vec<String>>,
    /// How many locals have been declared, which gives each a new name.
    named: usize,
}

/// The random program with this number, using the whole grammar: lists, records, tables and choices.
pub fn large(number: u64) -> String {
    Generator::new(number, true).valid_game("let v0 = d4\n$T\n$T\n$T\n$T\n$T\n", "end win")
}

/// The random program with this number, using only numbers and a few small dice, so that its outcomes can be
/// enumerated.
pub fn small(number: u64) -> String {
    Generator::new(number, false).valid_game("let v0 = 2\ny = 1\n$T\n$T\n$T\n", "x += v0\nend win")
}

impl Generator {
    fn new(number: u64, is_large: bool) -> Self {
        let dice = Seed::new(is_large.into()).trial(number).scene(0);
        Self { dice, is_large, is_pure: false, is_in_act: false, locals: Vec::new(), named: 0 }
    }

    /// Generates programs until one passes the checker. A few do not, for a word that can never come up or an index
    /// that is always out of range.
    fn valid_game(&mut self, statements: &str, last: &str) -> String {
        (0..20).map(|_| self.game(statements, last)).find(|text| super::read(text).is_ok()).unwrap()
    }

    fn game(&mut self, statements: &str, last: &str) -> String {
        (self.is_in_act, self.locals) = (false, vec![vec!["v0".into()]]);
        let (mut play, mut rest) = (self.expand(statements, 3), String::new());
        for (name, declaration, digest) in DECLARATIONS {
            let is_named = |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
            if is_named(&play) || is_named(&rest) {
                (self.is_in_act, self.locals) = (true, vec![vec!["v0".into()]]);
                rest += &if name == "act" { self.expand(declaration, 3) } else { declaration.to_owned() };
                (rest, play) = (rest + "\n", play + digest + "\n");
            }
        }
        indented(&format!(
            "param level = 2\nending win\nending lose\nmetric x = 0\nmetric y = 0\n{rest}play:{{{play}{last}}}"
        ))
    }

    /// Picks a production for a nonterminal. At depth 0 it picks only leaves.
    fn production(&mut self, letter: char, depth: u32) -> &'static str {
        let lists = [&NUMBERS, &TESTS, &SMALL, &STATEMENTS].into_iter().chain(MORE.iter().filter(|_| self.is_large));
        let goes_deeper = depth > 0 && self.dice.roll(5) > 2;
        let lists = lists
            .filter(|productions| productions.0 == letter)
            .map(|productions| if goes_deeper { productions.2 } else { productions.1 });
        let productions: Vec<_> = lists.flat_map(|list| list.split("; ")).collect();
        loop {
            let production = productions[self.dice.pick(productions.len())];
            let is_too_risky = production.starts_with('?') && self.dice.roll(4) > 1;
            let production = production.trim_start_matches('?');
            if !(is_too_risky
                || (self.is_pure && production.starts_with('!'))
                || (self.is_in_act && production.starts_with("act(")))
            {
                return production.trim_start_matches('!');
            }
        }
    }

    /// Expands a production. `@` declares a new local, and a `%` just after `where` names that local. `~` forbids side
    /// effects in the rest of the production. Braces after a colon enclose a block.
    fn expand(&mut self, production: &str, depth: u32) -> String {
        let (mut text, mut characters, mut declared) = (String::new(), production.chars().peekable(), None);
        let was_pure = self.is_pure;
        while let Some(character) = characters.next() {
            match character {
                '$' => text += &self.expand_nonterminal(characters.next().unwrap(), depth),
                '@' => {
                    self.named += 1;
                    text += declared.insert(format!("v{}", self.named));
                }
                '%' if text.ends_with("where ") => text += declared.as_ref().unwrap(),
                '~' => self.is_pure = true,
                '{' if text.ends_with(':') => {
                    self.locals.push(declared.take().into_iter().collect());
                    text.push(character);
                }
                '}' if !production.contains("d{") && !production.starts_with("say") => {
                    self.locals.pop();
                    text.push(character);
                }
                _ => text.push(character),
            }
        }
        self.locals.last_mut().unwrap().extend(declared);
        self.is_pure = was_pure;
        text
    }

    /// Expands one nonterminal.
    fn expand_nonterminal(&mut self, letter: char, depth: u32) -> String {
        if letter == 'V' {
            let locals = self.locals.concat();
            return locals[self.dice.pick(locals.len())].clone();
        }
        let production = self.production(letter, depth);
        self.expand(production, depth.saturating_sub(u32::from(letter != 'T' || production.contains(":{"))))
    }
}

/// Turns the braces after a colon into indentation.
fn indented(text: &str) -> String {
    let (mut lines, mut braces) = (String::new(), Vec::new());
    for character in text.chars() {
        let breaks = match character {
            '{' => (braces.push(lines.ends_with(':')), lines.ends_with(':')).1,
            '}' => braces.pop().unwrap(),
            _ => character == '\n',
        };
        match breaks {
            true => lines += &format!("\n{}", "    ".repeat(braces.len())),
            false => lines.push(character),
        }
    }
    lines
}
