//! Desugars `choose … take` into a loop of ordinary choices, so that no agent or solver ever lists the subsets.
//!
//! `choose keep from faces where TEST take 1..3 default LIST` becomes:
//!
//! ```text
//! let keep = []
//! (in a block of its own)
//!     let keep_left = [keep for keep in faces if TEST]
//!     let keep_fewest = 1
//!     let keep_most = min(3, len(keep_left))
//!     require keep_fewest <= keep_most
//!     let keep_default = LIST
//!     while len(keep) < keep_most:
//!         if keep_fewest <= len(keep):
//!             choose keep_more default len(keep) < len(keep_default)
//!             if not keep_more: break
//!         choose keep_item from keep_left
//!             default if(len(keep) < len(keep_default), keep_default[len(keep) + 1], keep_left[1])
//!         keep_left.remove(keep_item)
//!         keep.add(keep_item)
//! ```

use crate::language::ast::{Binary, Choose, Expr, ExprKind, Literal, Name, Statement, StatementKind};
use crate::language::builtins::Builtin;
use crate::language::desugaring::{binary, block, call, compare, index, len, read};
use crate::language::operators::{Arithmetic, Comparison};
use crate::language::source::{Checked, Span};

/// The statements that stand for this one. They are itself alone, unless it is a choice with `take`.
pub fn desugared(statement: Statement) -> Checked<Vec<Statement>> {
    let StatementKind::Choose(choice) = &statement.kind else { return Ok(vec![statement]) };
    if choice.take.is_none() {
        return Ok(vec![statement]);
    }
    let mut choice = Choose::clone(choice);
    check(&mut choice).map(|()| expanded(choice, statement.span))
}

/// The list is declared before the clauses are evaluated, so they must not mean an earlier variable of its name.
fn check(Choose { name, by, options, default, opposed, take, .. }: &mut Choose) -> Checked<()> {
    if options.is_none() {
        let help = format!("write `choose {} from LIST take 2`", name.text);
        return Err(name.span.error("`take` needs a list to take from").help(help));
    }
    let mut within = Vec::from_iter([by, options, default, opposed, take].into_iter().flatten());
    while let Some(Expr { kind, span, .. }) = within.pop() {
        if matches!(kind, ExprKind::Name(other) if *other == name.text) {
            let cause = format!("`{}` is the list that this choice makes, so it has no items yet", name.text);
            return Err(span.error(cause).help("give the choice another name"));
        }
        // Past its source, a comprehension may have a variable of that name.
        let shadows = matches!(kind, ExprKind::Comprehension { variable, .. } if variable.text == name.text);
        within.extend(kind.operands_mut().into_iter().take(if shadows { 1 } else { usize::MAX }));
    }
    Ok(())
}

fn expanded(
    Choose { name, is_private, by, options, legal, default, opposed, take }: Choose,
    span: Span,
) -> Vec<Statement> {
    let (source, count) = options.zip(take).expect("`check` has seen both");
    let (low, high) = count.operands_of(Binary::Range).map_or((&count, None), |(low, high)| (low, Some(high)));
    // Each variable has the span of the clause that it comes from, which is what a message quotes.
    let part = |suffix: &str, span| Name { text: format!("{}_{suffix}", name.text), span };
    let (left, item, more) = (part("left", source.span), part("item", name.span), part("more", count.span));
    let (fewest, most) = (part("fewest", low.span), part("most", count.span));
    let wanted = default.as_ref().map(|it| part("default", it.span));

    let line = |kind| Statement { kind, span };
    let declare = |name: &Name, value| line(StatementKind::Let { name: name.clone(), is_hidden: false, value });
    let when = |test, body| line(StatementKind::If { branches: vec![(test, block(body))], otherwise: None });
    let ask = |name: &Name, options, default| {
        let (name, by, opposed) = (name.clone(), by.clone(), opposed.clone());
        let choice = Choose { name, is_private, by, options, default, opposed, ..Choose::default() };
        line(StatementKind::Choose(choice.into()))
    };
    let wants_more = |wanted: &Name| compare(Comparison::Less, len(&name), len(wanted));
    let next_wanted = |wanted: &Name| {
        let one = || Expr::literal(Literal::Number(1), wanted.span);
        let next = binary(Binary::Arithmetic(Arithmetic::Add), len(&name), one());
        call(Builtin::If, vec![wants_more(wanted), index(wanted, next), index(&left, one())], wanted.span)
    };

    let stop = when(Expr::new(ExprKind::Not(read(&more).into()), more.span), vec![line(StatementKind::Break)]);
    let may_stop = compare(Comparison::AtMost, read(&fewest), len(&name));
    let mut each =
        Vec::from_iter(high.map(|_| when(may_stop, vec![ask(&more, None, wanted.as_ref().map(wants_more)), stop])));
    each.push(ask(&item, Some(read(&left)), wanted.as_ref().map(next_wanted)));
    for (method, list) in [(Builtin::Remove, &left), (Builtin::Add, &name)] {
        each.push(line(StatementKind::Expr(call(method, vec![read(list), read(&item)], span))));
    }

    let (variable, test, value) = (name.clone(), legal.map(Box::new), read(&name).into());
    let items = ExprKind::Comprehension { variable, source: source.into(), test, value };
    let message = format!("`{}` cannot take that many items", name.text);
    let mut all = vec![
        declare(&left, Expr::new(items, left.span)),
        declare(&fewest, low.clone()),
        declare(&most, call(Builtin::Min, vec![high.cloned().unwrap_or(read(&fewest)), len(&left)], most.span)),
        line(StatementKind::Require { test: can_take(&fewest, &most, &left), message }),
    ];
    all.extend(wanted.zip(default).map(|(name, value)| line(StatementKind::LetDefault { name, value })));
    all.push(line(StatementKind::While {
        test: compare(Comparison::Less, len(&name), read(&most)),
        body: block(each),
    }));
    vec![
        declare(&name, Expr::new(ExprKind::List(Vec::new()), name.span)),
        line(StatementKind::If { branches: Vec::new(), otherwise: Some(block(all)) }),
    ]
}

/// `fewest <= min(most, len(left))`. It reads the list, so that the error shows it.
fn can_take(fewest: &Name, most: &Name, left: &Name) -> Expr {
    let most = Name { span: fewest.span, ..most.clone() };
    compare(Comparison::AtMost, read(fewest), call(Builtin::Min, vec![read(&most), len(left)], left.span))
}
