use super::*;

/// `¦` is the cursor.
fn at_cursor(language: Language, marked: &str) -> (Text, usize) {
    let text = Text::new(language, marked.replace('¦', ""));
    (text, marked.find('¦').unwrap())
}

/// The text with each mention of the name at the cursor in brackets.
fn mentions(language: Language, marked: &str) -> String {
    let (text, offset) = at_cursor(language, marked);
    let names = Names::new([&text]);
    let declared = names.resolve(&text, text.name_at(offset).unwrap()).unwrap();
    let mut shown = text.source.clone();
    for at in names.mentions(&text, &declared.symbol).into_iter().rev() {
        shown.replace_range(
            text.lexemes()[at].bytes.clone(),
            &format!("⟦{}⟧", text.spelling(at)),
        );
    }
    shown
}

/// Every bracketed name must lead to just the bracketed ones.
fn assert_mentions(language: Language, want: &str) {
    for (at, _) in want.match_indices('⟦') {
        let marked = format!("{}¦{}", &want[..at], &want[at..]).replace(['⟦', '⟧'], "");
        assert_eq!(mentions(language, &marked), want);
    }
}

fn offered(language: Language, marked: &str) -> String {
    let (text, offset) = at_cursor(language, marked);
    let completion = Names::new([&text]).complete(&text, offset);
    let candidates = completion.into_iter().flat_map(|it| it.candidates);
    let own = candidates.filter(|it| matches!(it.1, Candidate::Declared(_)));
    own.map(|it| it.0).collect::<Vec<_>>().join(" ")
}

#[test]
fn ink_names_are_told_from_prose_that_spells_them() {
    for want in [
        "VAR ⟦gold⟧ = 1\ngold {⟦gold⟧} {gold|gold} {⟦gold⟧ > 1: gold|{⟦gold⟧}} # gold\n\
         ~ ⟦gold⟧ += f(\"gold {⟦gold⟧}\") // gold\n* {⟦gold⟧} gold\n{\n- ⟦gold⟧: gold\n- else: gold\n}\n\
         /* gold */ ~ ⟦gold⟧++\n// inkcheck: assert at a: ⟦gold⟧ > 0\n",
        "-> a.⟦x⟧\n== a\n-> ⟦x⟧\n= ⟦x⟧\n{a.⟦x⟧} {b.x}\n== b\n-> x\n= x\nx\n// inkcheck: assert at a.⟦x⟧: true",
        "{a.⟦met⟧} {a.s.⟦met⟧}\n== a\n= s\n* (⟦met⟧) met\n= t\n{⟦met⟧}\n== b\n- (met) {met}",
        "LIST a = ⟦one⟧, two\nLIST b = one\n~ v = (a.⟦one⟧, b.one)\n{v ? a.⟦one⟧}",
        "LIST ⟦a⟧ = one\n~ ⟦a⟧ = ⟦a⟧.one + ⟦a⟧(1)",
        "== f(⟦n⟧)\n{⟦n⟧}\n-> g(⟦n⟧)\n== g(n)\n{n}\nEXTERNAL h(n)",
        "VAR to = -> ⟦a⟧\n<- ⟦a⟧\n-> ⟦a⟧ -> ⟦a⟧ ->\n== ⟦a⟧\n{TURNS_SINCE(-> ⟦a⟧)} {⟦a⟧}\n->-> ⟦a⟧",
        "EXTERNAL ⟦f⟧()\n{⟦f⟧()}\n== function ⟦f⟧()\n~ return ⟦f⟧()",
        "VAR ⟦gold⟧ = 1\n{ broken\n== a\n~ ⟦gold⟧ = \n== b\n* [{⟦gold⟧}",
    ] {
        assert_mentions(Language::Ink, want);
    }
}

#[test]
fn yarn_names_are_told_from_prose_that_spells_them() {
    for want in [
        "title: ⟦Inn⟧\n---\nInn\n<<jump ⟦Inn⟧>>\n-> Inn <<if visited(\"⟦Inn⟧\")>>\n<<go Inn>>\n===",
        "title: A\nwhen: ⟦$n⟧ > 0\n---\n$n {⟦$n⟧}\n<<set ⟦$n⟧ += 1>>\n<<go $n {⟦$n⟧}>>\n\
         // inkcheck: assert ⟦$n⟧ > 0\n<<if ⟦$n⟧ ==",
        "title: A\n---\n<<enum Mood>>\n<<case ⟦Sad⟧>>\n<<endenum>>\n\
         <<declare $m = Mood.⟦Sad⟧>>\n{$m == .⟦Sad⟧} Sad\n===",
    ] {
        assert_mentions(Language::Yarn, want);
    }
}

#[test]
fn what_is_offered_suits_the_place() {
    let story = |line: &str| {
        format!(
            "VAR gold = 1\nLIST mood = sad\n== inn(n)\n{line}\n= bar\n- (met) a\n== function f()\nb"
        )
    };
    for (line, want) in [
        ("Go. -> ¦", "bar inn met n"),
        ("-> inn.b¦", "bar met"),
        ("{mood.¦", "sad"),
        ("~ gold = go¦", "bar f gold inn met mood n sad"),
        ("Some go¦", ""),
        ("{gold: go¦", ""),
        ("// -> ¦", ""),
    ] {
        assert_eq!(offered(Language::Ink, &story(line)), want, "{line}");
    }
    for (line, want) in [
        ("<<jump ¦", "Inn"),
        ("<<if visited(\"¦", "Inn"),
        ("You have {$g¦", "$gold"),
        ("It costs $¦", ""),
    ] {
        let story = format!("title: Inn\n---\n<<set $gold to 1>>\n{line}\n===");
        assert_eq!(offered(Language::Yarn, &story), want, "{line}");
    }
}
