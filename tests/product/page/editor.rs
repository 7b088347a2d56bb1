//! The editor of the rules: CodeMirror, and the plain text box that stands in for it.

use super::browser::{
    BACKSPACE, Browser, DOWN, END, ENTER, SELECT_ALL, SHIFT_TAB, TAB, TO_THE_END, TO_THE_START, UNDO,
};
use super::{COIN, evening};

fn in_each_editor(test: impl Fn(&Browser)) {
    evening("coin.game", COIN, |_, page, served| {
        test(page);
        page.click("#revert");
        page.delivers();
        page.open_a_tab(&format!("{}#game=coin.game&editor=plain", served.address));
        page.edit("");
        page.sees("#no-editor", "install Node.js");
        test(page);
    });
}

#[test]
fn tab_indents_the_selected_lines() {
    in_each_editor(|page| {
        page.edit(&format!("{SELECT_ALL}{TAB}"));
        page.has_rules(&String::from_iter(COIN.lines().map(|line| format!("    {line}\n"))));
    });
}

#[test]
fn shift_tab_unindents_the_line_and_typing_goes_on() {
    in_each_editor(|page| {
        page.edit(&format!("{TO_THE_START}{}{END}{SHIFT_TAB} # Here.", DOWN.repeat(5)));
        page.has_rules(&COIN.replace("        end win", "    end win # Here."));
    });
}

#[test]
fn undo_takes_back_one_edit_and_leaves_the_caret_there() {
    in_each_editor(|page| {
        page.edit(&format!("{TO_THE_END}#{TO_THE_START}{DOWN}{END}x{UNDO}s"));
        page.has_rules(&format!("{}#", COIN.replace("ending win", "ending wins")));
    });
}

#[test]
fn a_new_line_is_indented_under_a_colon() {
    in_each_editor(|page| {
        page.edit(&format!("{TO_THE_END}def f():{ENTER}if true:{ENTER}pass{ENTER}pass"));
        page.has_rules(&format!("{COIN}def f():\n    if true:\n        pass\n        pass"));
    });
}

#[test]
fn rules_are_edited_with_mistakes_counts_and_help_and_follow_the_disk() {
    evening("coin.game", COIN, |workspace, page, served| {
        if !served.has_codemirror() {
            return;
        }
        let sure = COIN.replace("need = 4 in 1..7", "need = 1 in 1..7 \"The lowest face that wins\"");
        page.edit("");
        page.editor_shows(".counts", "0.5");
        workspace.write("coin.game", &sure);
        page.has_rules(&sure);
        page.sees("#headline strong", "100%");

        let height = "document.getElementById('editor').clientHeight";
        let before = page.evaluate(height);
        page.edit(&format!("{TO_THE_END}metric x = ned"));
        page.sees("#mistakes", "Line 8:");
        page.editor_shows(".cm-lintRange-error", "ned");
        assert_eq!(page.evaluate(height), before);
        page.keys(&format!("{}0{ENTER}def f():{ENTER}return nee", BACKSPACE.repeat(3)));
        page.editor_shows(".cm-tooltip-autocomplete", "need");
        page.keys(TAB);
        page.editor_shows(".cm-line", "return need");
        assert_eq!(page.figure(), "100%");

        let line =
            "document.querySelector('#editor > .shown').shadowRoot.querySelector('.cm-line').getBoundingClientRect()";
        let [x, y] = ["x + 70", "y + 10"].map(|it| page.evaluate(&format!("{line}.{it}")).as_f64().unwrap());
        super::eventually(|| {
            page.point_at([x + 2.0, y]);
            page.point_at([x, y]);
            let help = "new Promise(done => setTimeout(done, 500)).then(() =>
                document.querySelector('#editor > .shown').shadowRoot.querySelector('.cm-tooltip-hover')?.textContent)";
            let help = page.evaluate(help).to_string();
            if help.contains("The lowest face that wins") { Ok(()) } else { Err(help) }
        });

        page.fill("#expression", &format!("2d6 >= need + 6{ENTER}"));
        page.sees("#answer", "58.3");
    });
}
