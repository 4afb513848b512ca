use std::process::Command;

use serde_json::Value;

use crate::support::copy::PobCopy;
use crate::support::{pob, project, sample};

tests![
    review_lays_a_build_out_for_a_person,
    call_runs_any_tool_once,
    doctor_says_what_it_found_and_what_is_missing,
    setup_prints_the_client_configuration,
    setup_connects_a_client_after_a_backup,
];

/// Whether the command succeeded, and all that it printed.
pub fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
pub fn assert_says(output: &str, expected: &[&str]) {
    for phrase in expected {
        assert!(output.contains(phrase), "{phrase:?} is not in:\n{output}");
    }
}

async fn review_lays_a_build_out_for_a_person() {
    let (succeeded, review) = run(pob::command().current_dir(project("")).args(["review", "samples/poe1.xml"]));
    assert!(succeeded, "{review}");
    assert_says(
        &review,
        &[
            "Level 75 Elementalist (Witch), Path of Exile 1",
            "Main skill   Arc",
            "Resistances  fire 75%, cold 75%, lightning 75%, chaos -52%",
            "Weakest      chaos",
            "Assumptions\n  - Enemy: Standard Boss, level 75",
            "Warnings\n  - Chaos resistance is negative",
        ],
    );
}

async fn call_runs_any_tool_once() {
    let call =
        |arguments| run(pob::command().args(["call", "get_stats", arguments, "--json", "--build"]).arg(sample("poe2")));
    let (succeeded, output) = call(r#"{"stats": ["Spirit"]}"#);
    assert!(succeeded && serde_json::from_str::<Value>(&output).unwrap()["stats"]["Spirit"] == 100.0, "{output}");
    let (succeeded, output) = call("{stats: Spirit}");
    assert!(!succeeded && output.starts_with("error: The arguments are not JSON"), "{output}");
}

async fn doctor_says_what_it_found_and_what_is_missing() {
    let (succeeded, report) = run(pob::command().arg("doctor"));
    assert!(succeeded && report.matches("It runs. Newest tree:").count() == 2, "{report}");
    assert_eq!(report.matches("base modifiers made once").count(), 2, "{report}");

    let copy = PobCopy::new().await;
    copy.patch("Classes/PassiveSpec.lua", |source| source + "\nPassiveSpecClass.DeallocNode = nil");
    let (succeeded, report) = run(pob::command().args(["doctor", "--pob-path"]).arg(copy.path()));
    assert!(!succeeded);
    assert_says(
        &report,
        &["Looked in", "Path of Building 2.0.0", "lacks what this server needs: build.spec.DeallocNode"],
    );
}

async fn setup_prints_the_client_configuration() {
    let (succeeded, output) = run(pob::command().args(["setup", "--game", "poe2"]));
    assert!(succeeded && !output.contains("Path of Exile 1"), "{output}");
    let configuration: Value =
        serde_json::from_str(&output[output.find('{').unwrap()..=output.rfind('}').unwrap()]).unwrap();
    assert!(std::path::Path::new(configuration["mcpServers"]["pathofbuilding"]["command"].as_str().unwrap()).is_file());
    assert_says(&output, &["claude mcp add --scope user pathofbuilding -- "]);
}

async fn setup_connects_a_client_after_a_backup() {
    let home = tempfile::tempdir().unwrap();
    let (file, old) = (home.path().join(".claude.json"), r#"{"theme": "dark", "mcpServers": {"other": {}}}"#);
    std::fs::write(&file, old).unwrap();
    #[cfg(unix)]
    std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    let setup = |flags: &[&str]| {
        run(pob::command().env("CLAUDE_CONFIG_DIR", home.path()).args(["setup", "--game", "poe2"]).args(flags))
    };
    assert_says(&setup(&[]).1, &["Claude Code keeps its configuration in", "--client claude-code"]);
    let (succeeded, output) = setup(&["--client", "claude-code"]);
    let new: Value = serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
    assert!(succeeded && new["theme"] == "dark" && new["mcpServers"]["other"].is_object(), "{output}");
    assert!(std::path::Path::new(new["mcpServers"]["pathofbuilding"]["command"].as_str().unwrap()).is_file());
    let backup = output.split_once("The old file is at ").unwrap().1.trim().trim_end_matches('.');
    assert_eq!(std::fs::read_to_string(backup).unwrap(), old);
    assert_eq!(std::fs::metadata(backup).unwrap().permissions(), std::fs::metadata(&file).unwrap().permissions());
    assert_says(&setup(&["--client", "Claude-Code"]).1, &["connected already"]);
}
