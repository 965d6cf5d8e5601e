//! Uses every public name that the library had in release 0.1.

use std::error::Error;
use std::time::Duration;

use serde_json::json;
use trajc::{
    CallId, Comparison, CompileError, Decision, Diagnostic, Event, EventKind, Explanation, Finding,
    FindingKind, Guard, InferError, Lint, Monitor, Objection, ReadError, Related, Relation,
    RuleResult, Run, Spec, Status, ToolList, ToolListError, Verdict, Witness, format, infer,
    read_runs,
};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

pub fn main() -> Outcome {
    compiling()?;
    building()?;
    reading()?;
    checking()?;
    monitoring()?;
    guarding()?;
    analysing()?;
    inferring()
}

fn calls(tools: &[&'static str]) -> Run<'static> {
    tools.iter().copied().map(Event::step).collect()
}

fn shared<T: Clone + std::fmt::Debug + Send + Sync>(value: &T) -> T {
    value.clone()
}

fn compiling() -> Outcome {
    let error: CompileError = Spec::compile_named("mine.traj", "a < b\na < < b").unwrap_err();
    let diagnostic: Diagnostic = shared(&error.diagnostics()[0]);
    assert_eq!((diagnostic.line(), diagnostic.column(), diagnostic.span().start), (2, 5, 10));
    assert!(diagnostic.render(false).contains(diagnostic.message()));
    assert!(
        diagnostic.to_string().contains("mine.traj") && error.to_string().contains("mine.traj")
    );
    let spec = shared(&Spec::compile("path [lookup*, refund]")?);
    assert!(spec.warnings()[0].hint().is_some());
    assert_eq!(spec.rules().len(), 1);
    assert_eq!(format("a<b")?, "a < b\n");
    Ok(())
}

fn building() -> Outcome {
    let step = Event::step("pay")
        .with_args(json!({"id": 1}))
        .with_result("no")
        .with_status(Status::Error)
        .with_code(402)
        .with_message("declined")
        .with_type("tool")
        .with_duration(Duration::from_secs(1))
        .with_agent("clerk", 1);
    assert_eq!(
        (step.name(), step.status(), step.args()),
        ("pay", Status::Error, Some(r#"{"id":1}"#))
    );
    let mut run = Run::new()
        .with_case("c")
        .with_grade(true)
        .with_input("Pay.")
        .with_output("Sorry.")
        .with_cost(0.5)
        .with_tokens(30)
        .with_duration(Duration::from_secs(2))
        .with_meta("tier", "gold");
    run.push(Event::user("Pay."));
    run.push_batch([step, Event::step("log")]);
    run.push(Event::span("retrieve"));
    run.push(Event::assistant("Sorry."));
    let kinds = Vec::from_iter(run.events().iter().map(Event::kind));
    let (step, span) = (EventKind::Step, EventKind::Span);
    assert_eq!(kinds, [EventKind::User, step, step, span, EventKind::Assistant]);
    assert_eq!(run.events()[0].text().as_deref(), Some("Pay."));
    assert_eq!(run.steps().last().map(Event::status), Some(Status::Unset));
    assert_eq!((run.case(), run.grade(), run.line()), (Some("c"), Some(true), None));
    let rules = r#"called failed pay(@code == 402); cost == 0.5; meta.tier == "gold""#;
    assert!(Spec::compile(rules)?.check(&shared(&run)).passed());
    Ok(())
}

fn reading() -> Outcome {
    let log = "{\"trial\": 3, \"trajectory\": [\"a\"]}\n{\"trajectory\": 7}\n";
    let runs: Vec<Result<Run<'static>, ReadError>> = read_runs(log.as_bytes()).collect();
    assert_eq!(runs[0].clone()?.trial(), Some(3));
    let error = runs[1].as_ref().unwrap_err();
    assert!(error.line() == Some(2) && error.to_string().contains(error.cause()));
    assert_eq!(ReadError::from(std::io::Error::other("gone")).line(), None);
    Ok(())
}

fn checking() -> Outcome {
    let spec = Spec::compile(r#"once: count(pay) <= 1 per id else "Pay once."; warn a < b"#)?;
    let pay = || Event::step("pay").with_args(json!({"id": 7}));
    let verdict: Verdict = shared(&spec.check(&Run::from_iter([Event::user("Go."), pay(), pay()])));
    assert!(!verdict.passed() && verdict.to_string().starts_with("once"));
    let failure: &RuleResult = verdict.failures().next().ok_or("no failure")?;
    assert_eq!((failure.rule(), failure.advice()), ("once", Some("Pay once.")));
    let witness: &Witness = failure.witness().ok_or("no witness")?;
    assert_eq!((witness.event(), witness.step(), witness.key()), (Some(2), Some(2), Some("7")));
    assert!(failure.to_string().contains(witness.reason()));
    let related: &Related = &witness.related()[0];
    assert!((related.event(), related.step()) == (1, Some(1)) && !related.note().is_empty());
    let idle = &verdict.results()[1];
    assert!(idle.passed() && idle.is_warning() && !idle.triggered());
    Ok(())
}

fn monitoring() -> Outcome {
    let mut monitor: Monitor = Spec::compile("a < b; never c")?.monitor();
    assert_eq!(monitor.push(Event::step("b"))[0].rule(), "a < b");
    assert_eq!(monitor.push_batch(["c", "d"].map(Event::step))[0].rule(), "never c");
    assert_eq!(monitor.finish().failures().count(), 2);
    assert!(Spec::compile("cost <= 1")?.monitor().finish_with(|run| run.with_cost(0.5)).passed());
    Ok(())
}

fn guarding() -> Outcome {
    let rules = r#"ok lookup < refund else "Look first."; refund -> notify; warn never refund"#;
    let mut guard: Guard = Spec::compile(rules)?.guard();
    let denied: Decision = shared(&guard.ask(Event::step("refund")));
    let denial: &Objection = &denied.denials()[0];
    assert!(!denied.allowed() && !denial.is_warning() && denial.remedy().is_some());
    assert!(denial.advice() == Some("Look first.") && denial.to_string().contains(denial.reason()));
    let call: CallId = guard.ask(Event::step("lookup")).call().ok_or("denied")?;
    assert!(guard.record(call, |step| step.with_status(Status::Ok)).is_empty());
    assert!(guard.observe(Event::user("Go on.")).is_empty());
    assert_eq!(guard.ask(Event::step("refund")).warnings().len(), 1);
    assert!(guard.owed().iter().any(|owed| owed.rule() == "refund -> notify"));
    assert_eq!(guard.run().steps().count(), 2);
    Ok(())
}

fn analysing() -> Outcome {
    let spec = Spec::compile("a < b")?;
    let explanation: Explanation = shared(&spec.explain()[0]);
    assert_eq!((explanation.rule(), explanation.states()), ("a < b", Some(3)));
    assert!(spec.check(explanation.passes().ok_or("no example")?).passed());
    assert!(!spec.check(explanation.fails().ok_or("no example")?).passed());
    assert!(explanation.dot().and(explanation.mermaid()).is_some());
    assert!(!explanation.english().is_empty());

    for (rules, kind) in [
        ("called a; never a", FindingKind::Contradiction),
        ("count(a) <= 1; count(a) <= 2", FindingKind::Redundant),
        ("count(a) >= 0", FindingKind::AlwaysTrue),
        ("a < b; b < a", FindingKind::Uncallable),
    ] {
        let lint: Lint = shared(&Spec::compile(rules)?.lint());
        assert!(lint.findings().iter().any(|it| it.kind() == kind), "{rules}");
        assert!(lint.undecided().is_empty());
    }
    let tools =
        r#"[{"name": "pay", "input_schema": {"type": "object", "properties": {"id": {}}}}]"#;
    let spec = Spec::compile("never refund; never pay(sum > 1)")?;
    let findings: Vec<Finding> = spec.check_tools(&ToolList::parse(tools)?);
    let kinds = Vec::from_iter(findings.iter().map(Finding::kind));
    assert_eq!(kinds, [FindingKind::UnknownTool, FindingKind::UnknownField]);
    assert!(findings[0].rules() == ["never refund"] && findings[0].diagnostic().line() == 1);
    let error: ToolListError = ToolList::parse("7").unwrap_err();
    assert!(!error.to_string().is_empty());

    for (new, relation) in [
        ("count(a) == 0", Relation::Equivalent),
        ("never a; never b", Relation::Stricter),
        ("count(a) <= 1", Relation::Looser),
        ("never b", Relation::Incomparable),
    ] {
        let comparison: Comparison = Spec::compile("never a")?.compare(&Spec::compile(new)?);
        assert!(comparison.relation() == relation && relation != Relation::Unknown);
        let has_both = comparison.only_old().and(comparison.only_new()).is_some();
        assert_eq!(has_both, relation == Relation::Incomparable);
        assert!(comparison.undecided().is_empty() && comparison.thresholds_changed().is_empty());
    }
    Ok(())
}

fn inferring() -> Outcome {
    let spec = Spec::compile(&infer(vec![calls(&["lookup", "refund"]); 10])?)?;
    assert!(spec.check(&calls(&["lookup", "refund"])).passed());
    assert!(matches!(infer([]), Err(InferError::NoRuns)));
    assert!(matches!(infer([calls(&["a"]).with_grade(false)]), Err(InferError::NoGoodRuns)));
    assert!(matches!(infer([calls(&[])]), Err(InferError::NoSteps)));
    assert!(!InferError::Rules(Spec::compile("a <").unwrap_err()).to_string().is_empty());
    Ok(())
}
