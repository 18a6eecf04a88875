//! The keys that only papers' labs fill in. The first module has none of those labs, and leaves this code out.

use serde_json::{Value, json};
use talweg_core::report::Report;
use talweg_lab::Prepared;

#[derive(Clone, Copy)]
pub struct PaperKeys {
    pub add_to_prepared: fn(&Prepared, &mut Value),
    pub add_to_report: fn(&Report, &mut Value),
}

impl PaperKeys {
    pub const NONE: Self = Self { add_to_prepared: |_, _| (), add_to_report: |_, _| () };

    pub const ALL: Self = Self {
        add_to_prepared: |prepared, json| json["paper"] = json!(prepared.paper),
        add_to_report: |report, json| {
            json["claims"] = json!(report.claims);
            if !report.evidence.is_empty() {
                json["evidence"] = json!(report.evidence);
            }
            if !report.linked_table.is_null() {
                json["linked_table"] = report.linked_table.clone();
            }
            if let Some(fidelity) = report.fidelity {
                json["fidelity"] = fidelity.into();
            }
        },
    };
}
