use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::ErrorKind;
use crate::net::tests::{Services, ok, status};

/// A link as pasted, without its scheme, and where its code is. `ID` stands for the id.
const FORMS: &[(&str, &str)] = &[
    ("pobb.in/ID", "pobb.in/ID/raw"),
    ("pobb.in/ID/raw", "pobb.in/ID/raw"),
    ("pobb.in/pob/ID", "pobb.in/ID/raw"),
    ("pobb.in/u/Zoë/ID", "pobb.in/u/Zo%C3%AB/ID/raw"),
    ("pobb.in/pob/Bob_1:ID", "pobb.in/u/Bob_1/ID/raw"),
    ("pob.codes/b/ID", "api.pob.codes/ID/raw"),
    ("maxroll.gg/poe/pob/ID", "maxroll.gg/poe/api/pob/ID"),
    ("maxroll.gg/poe2/pob/ID", "maxroll.gg/poe2/api/pob/ID"),
    ("poe.ninja/pob/ID", "poe.ninja/poe1/pob/raw/ID"),
    ("poe.ninja/poe1/pob/raw/ID", "poe.ninja/poe1/pob/raw/ID"),
    ("poe.ninja/poe2/pob/ID", "poe.ninja/poe2/pob/raw/ID"),
    ("poe2.ninja/pob/ID", "poe.ninja/poe2/pob/raw/ID"),
    ("Pastebin.com/ID", "pastebin.com/raw/ID"),
    ("pastebin.com/raw/ID", "pastebin.com/raw/ID"),
    ("pastebinp.com/ID", "pastebinp.com/raw/ID"),
    ("rentry.co/ID", "rentry.co/paste/ID/raw"),
    ("poedb.tw/pob/ID", "poedb.tw/pob/ID/raw"),
    ("poe2db.tw/us/pob/ID", "poe2db.tw/pob/ID/raw"),
];

fn link(text: &str) -> Link {
    Link::parse(text).unwrap().unwrap_or_else(|| panic!("{text} is a link"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_link_means_the_same_however_it_is_pasted(
        form in prop::sample::select(FORMS),
        id in "[A-Za-z0-9_-]{5,20}",
        start in prop::sample::select(&["", "www.", "http://", "https://", "HTTPS://www."][..]),
        end in prop::sample::select(&["", "/", "?utm_source=a", "#tree", "/?a=1#b"][..]),
        frame in prop::sample::select(&["@", " @\r\n", "\"@\"", "<@>", "`@`", "[@](@)", "my build: @.", "\u{feff}@"][..]),
        wrapper in prop::sample::select(&["", "https://www.youtube.com/redirect?v=1&q=", "https://www.google.com/url?url="][..]),
    ) {
        let mut address = format!("{start}{}{end}", form.0.replace("ID", &id));
        if !wrapper.is_empty() {
            address = format!("{wrapper}{}", url::form_urlencoded::byte_serialize(address.as_bytes()).collect::<String>());
        }
        let found = link(&frame.replace('@', &address));
        prop_assert_eq!(found.raw_address(), format!("https://{}", form.1.replace("ID", &id)));
        prop_assert_eq!(link(&found.to_string()), found);
    }

    #[test]
    fn codes_and_paths_are_not_links(text in r"eN[A-Za-z0-9+/_=\n-]{0,300}|(C:\\|~/|\./|/)[\w /\\.()-]{0,40}\.xml") {
        prop_assert_eq!(Link::parse(&text).unwrap(), None);
    }

    #[test]
    fn no_text_leads_off_the_sites_own_path(form in prop::sample::select(FORMS), id in r"[a./\\%2eEfF:@?#é]{0,12}") {
        if let Ok(Some(link)) = Link::parse(&form.0.replace("ID", &id)) {
            let address = link.raw_address();
            prop_assert_eq!(url::Url::parse(&address).unwrap().to_string(), address.clone());
            prop_assert!(!address.contains(['?', '#', '@']));
        }
    }
}

#[test]
fn protocol_links_choose_the_site_and_game() {
    for (text, page) in [
        ("pob://pobbin/abcde", "https://pobb.in/abcde"),
        (r"pob:\\pobbin\Bob:abcde\", "https://pobb.in/u/Bob/abcde"),
        ("pob2://maxroll/abcde", "https://maxroll.gg/poe2/pob/abcde"),
        ("POB://poeninja/1f", "https://poe.ninja/poe1/pob/1f"),
        ("pob2://poe2db/abcde", "https://poe2db.tw/pob/abcde"),
    ] {
        assert_eq!(link(text).to_string(), page);
    }
}

#[test]
fn xml_and_json_that_mention_a_link_are_not_links() {
    for text in ["<PathOfBuilding><Notes>https://pobb.in/abcde</Notes>", r#"{"link": "https://pobb.in/abcde"}"#, ""] {
        assert_eq!(Link::parse(text).unwrap(), None);
    }
}

#[test]
fn other_pages_get_their_way_out() {
    for (text, way_out) in [
        ("https://poe.ninja/poe1/builds/mirage/character/A-1234/B", "Copy the Path of Building code from that page"),
        ("poe.ninja/poe2/profile/A-1234/character/B", "Copy the Path of Building code from that page"),
        ("https://maxroll.gg/poe2/planner/abcde", "Maxroll planner"),
        ("https://www.pathofexile.com/account/view-profile/A-1234", "import_character"),
        ("https://www.pathofexile.com/passive-skill-tree/AAAABg", "passive tree only"),
        ("https://pobb.in/u/Bob", "not one shared build"),
        ("https://pobb.in.elsewhere.test/abcde", "not a build share site"),
        ("https://pobb.in@elsewhere.test/abcde", "not a build share site"),
        ("pob://nowhere/abcde", "not a build share site"),
        ("pobb.in/abcde or pobb.in/fghij", "one at a time"),
    ] {
        let error = Link::parse(text).expect_err(text);
        assert!(error.kind == ErrorKind::Input && error.message.contains(way_out), "{text}: {error}");
    }
}

#[tokio::test]
async fn a_download_gives_the_code_or_says_what_to_do() {
    let services = Services::start().await;
    services.answer("pobb.in/abcde/raw", ok("\u{feff}eNcode\r\n")).await;
    assert_eq!(link("pobb.in/abcde").download(&services.client()).await.unwrap(), "eNcode");
    for (id, response, words) in [
        ("gone1", status(404), "There is no build at https://pobb.in/gone1"),
        ("block", status(403), "paste the build code itself"),
        ("limit", status(429).insert_header("retry-after", "9"), "Try again in 9 s"),
        ("page1", ok("<!DOCTYPE html><html>"), "web page"),
    ] {
        services.answer(&format!("pobb.in/{id}/raw"), response).await;
        let error = link(&format!("pobb.in/{id}")).download(&services.client()).await.unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn each_site_gets_its_form_of_upload() {
    use UploadSite::*;
    for (site, game, target, body, answer, page) in [
        (Pobbin, Game::Poe2, "pobb.in/pob/", "eN-_=", "abcde\n", "https://pobb.in/abcde"),
        (Pobcodes, Game::Poe1, "api.pob.codes/pob/plain", "eN-_=", "abcde", "https://pob.codes/b/abcde"),
        (Maxroll, Game::Poe2, "maxroll.gg/poe2/api/pob", "pobCode=eN-_%3D", "ab1", "https://maxroll.gg/poe2/pob/ab1"),
        (
            Poeninja,
            Game::Poe1,
            "poe.ninja/poe1/pob/api/upload",
            "code=eN-_%3D",
            "https://poe.ninja/pob/1f",
            "https://poe.ninja/poe1/pob/1f",
        ),
        (Poedb, Game::Poe2, "poe2db.tw/pob/api/gen", "eN-_=", "https://poe2db.tw/pob/ab1", "https://poe2db.tw/pob/ab1"),
    ] {
        let mut services = Services::start().await;
        services.settings.online.ninja_permission = site == Poeninja;
        services.answer(target, ok(answer)).await;
        assert_eq!(upload(&services.client(), site, game, "eN-_=").await.unwrap().to_string(), page);
        let request = &services.requests().await[0];
        assert_eq!((request.method.as_str(), &request.body[..]), ("POST", body.as_bytes()));
    }
}

#[tokio::test]
async fn a_code_too_big_for_pobbin_is_not_sent() {
    let services = Services::start().await;
    let error = upload(&services.client(), UploadSite::Pobbin, Game::Poe1, &"a".repeat(80_000)).await.unwrap_err();
    assert!(error.message.contains("another `site`"));
    assert!(services.requests().await.is_empty());
}
