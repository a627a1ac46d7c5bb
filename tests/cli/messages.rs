use crate::Project;

#[test]
fn running_out_is_not_blamed_on_a_branch_that_leaves() {
    for block in [
        "{\n- n == 0: Calm.\n- else: Storm. -> END\n}",
        "{n:\n- 0: Calm.\n- 1: Storm. -> END\n}",
        "{n > 0:\n  Storm.\n  -> END\n}",
        "{stopping:\n- Calm.\n- Storm. -> END\n}",
        "{n > 0:\n  + [Row] -> END\n}",
    ] {
        let story = format!("VAR n = 0\n-> bay\n== bay\n{block}\n");
        let found = Project::new(&[("s.ink", &story)])
            .run("s.ink --json")
            .findings();
        assert!(
            found.contains(&"runtime-error s.ink:4".into()),
            "{block}: {found:?}"
        );
    }
}

#[test]
fn a_float_bound_has_the_digits_of_its_own_type() {
    let story = "title: Start\n---\n<<set $wind = random() * 4>>\n<<if $wind > 9>>\nGale.\n<<endif>>\n===\n";
    let out = Project::new(&[("s.yarn", story)]).run("s.yarn").out;
    assert!(out.contains("from 0 to 3.9999998,"), "{out}");
}

#[test]
fn compiled_functions_that_nothing_calls_are_no_knots() {
    let story = "VAR n = 0\nA.\nB.\nC.\nD.\nE.\n-> END\n== function one\n~ return 1\n\
        == function bump\n~ n++\n== function greet(who)\nHi, {who}.\n\
        == lost\nNobody comes.\n-> END\n== unfinished\nIt trails off.\n";
    let project = Project::new(&[("s.ink", story)]);
    assert_eq!(project.run("compile s.ink -o s.json").code, 0);
    let report = project.run("s.json --json").reports().remove(0);
    assert_eq!(report["stats"]["functions"], 3);
    let knots = report["explore"]["unvisitedKnots"].as_array().unwrap();
    let names: Vec<_> = knots.iter().map(|knot| &knot["name"]).collect();
    assert_eq!(names, ["lost", "unfinished"]);
}
