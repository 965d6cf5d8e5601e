//! The journal's lines about calls and objections, which the hook and the proxy both write.

use super::journal::Journal;
use crate::guard::Objection;
use crate::json::Json;
use crate::run::Event;

impl Journal {
    pub fn note_call(
        &mut self,
        event: &str,
        id: Option<&str>,
        step: &Event,
        objections: &[Objection],
    ) {
        let objections = (!objections.is_empty())
            .then(|| Json::array(objections.iter().map(|it| Json::object(grounds(it)))));
        self.note(
            event,
            [
                ("id", id.map(Json::string)),
                ("tool", Some(Json::string(&step.name))),
                ("args", step.args.clone()),
                ("agent", step.details().agent.clone()),
                ("cwd", step.details().cwd.clone()),
                ("objections", objections),
            ],
        );
    }

    pub fn note_outcome(&mut self, id: &str, step: &Event) {
        let details = step.details();
        self.note(
            "outcome",
            [
                ("id", Some(Json::string(id))),
                ("status", Some(Json::string(step.status.name()))),
                ("result", step.content.clone()),
                ("code", details.code.clone()),
                ("message", details.message.clone()),
                ("duration", details.duration.clone()),
            ],
        );
    }

    /// A rule that could not judge is left out, since it must still be reported if it breaks.
    pub fn note_told(&mut self, event: &str, objection: &Objection) {
        if !objection.is_unjudged() {
            self.note(event, grounds(objection).map(|(key, text)| (key, Some(text))));
        }
    }
}

fn grounds(objection: &Objection) -> [(&'static str, Json<'static>); 2] {
    [("rule", Json::string(objection.rule())), ("reason", Json::string(objection.reason()))]
}
