//! What later PoB does that changes numbers. Shims give each feature to the PoB that we can run.

use serde_json::{Value, json};

use crate::support::copy::PobCopy;
use crate::support::{Session, is_close, sample};

tests![
    a_skill_is_tied_to_a_weapon_set_on_any_pob,
    ; baseline:
    sockets_of_a_gems_colour_count_in_what_ifs,
    a_unique_has_one_variant_of_each_group,
    a_skills_own_weapon_set_is_the_one_ranked,
    runes_keep_to_their_levels_limits_and_sockets,
    a_disabled_line_is_kept_and_not_counted,
    an_abyss_jewel_is_a_timeless_jewel,
    a_granted_skill_takes_its_own_supports,
    viscera_are_imported_or_named_as_lost,
    attached_brands_are_counted_once,
];

async fn apply(session: &Session, edits: Value) -> String {
    session.reply("apply_changes", json!({ "edits": edits })).await.text
}

async fn refusal(session: &Session, edits: Value) -> String {
    session.error("apply_changes", json!({ "edits": edits })).await
}

async fn on(copy: &PobCopy, game: &str) -> Session {
    let session = copy.session();
    session.load(sample(game)).await;
    session
}

/// The rows of a ranking, each of which must promise what its edits give.
async fn honest_rows(session: &Session, tool: &str, arguments: Value) -> Vec<Value> {
    let ranking = session.call(tool, arguments).await;
    let lists = ["results", "trade_offs"].map(|list| ranking[list].as_array().cloned().unwrap_or_default());
    for row in lists.concat() {
        let real =
            session.call("compare_changes", json!({ "edits": row["edits"], "stats": [ranking["metric"]] })).await;
        let real = real["changes"][0]["after"].as_f64().unwrap();
        assert!(is_close(row["after"].as_f64().unwrap(), real, 1e-6), "{row} is {real}");
    }
    lists.concat()
}

async fn sockets_of_a_gems_colour_count_in_what_ifs() {
    let copy = PobCopy::new().await;
    copy.append("Classes/SkillsTab.lua", include_str!("../../shims/socket_colours.lua"));
    copy.replace(
        "Modules/Build.lua",
        "self.calcsTab:BuildOutput()",
        "self.skillsTab:UpdateSocketGroups() self.calcsTab:BuildOutput()",
    );
    let quality = "quality = gemInstance.quality";
    copy.replace("Modules/CalcSetup.lua", quality, &format!("{quality} + (gemInstance.matchesSocket and 10 or 0)"));
    let (session, usual) = (on(&copy, "poe1").await, Session::on(sample("poe1")).await);
    let dps = session.stat("DPS").await;
    assert!(dps > usual.stat("DPS").await);

    // No confirmation is there to put these right: a what-if of the same item in other colours.
    let items = session.call("get_items", json!({})).await;
    let armour = items["items"].as_array().unwrap().iter().find(|item| item["slot"] == "Body Armour").unwrap();
    let green = armour["text"].as_str().unwrap().replace("B-B-B-B-R", "G-G-G-G-G");
    let better = format!("{green}\n1% increased Damage");
    let chosen = session.call("choose_best_gear", json!({ "items": [better], "guards": false })).await;
    assert!(chosen["edits"].as_array().is_none_or(Vec::is_empty), "{chosen}");
    let rows =
        honest_rows(&session, "rank_uniques", json!({ "slot": "Body Armour", "limit": 5, "guards": false })).await;
    assert!(rows.len() >= 5 && session.stat("DPS").await == dps);

    let edits = json!([{ "op": "edit_item", "slot": "Body Armour", "sockets": "GGGGG" }]);
    let recoloured = session.call("apply_changes", json!({ "edits": edits })).await;
    assert!(!recoloured["new_warnings"].to_string().contains("colours"), "{recoloured}");
    let advice = session.call("rank_options", json!({ "kind": "gem_upgrade", "grade": "campaign" })).await;
    let row = advice["results"].as_array().unwrap().iter().find(|row| row["name"] == "Sockets BBBBR");
    assert_eq!(row.map(|row| &row["after"]), Some(&json!(dps)), "{advice}");
}

async fn a_unique_has_one_variant_of_each_group() {
    let copy = PobCopy::new().await;
    copy.append("Classes/Item.lua", include_str!("../../shims/variant_groups.lua"));
    let tags = "if k == 'group' then modLine.group = tonumber(val)
        elseif k == 'version' then modLine.versionList = { [tonumber(val)] = true } else";
    copy.replace("Classes/Item.lua", "if k == \"variant\" then", &format!("{tags}if k == 'variant' then"));
    let write = "line = (modLine.group and '{group:' .. modLine.group .. '}' or '') .. line
        line = (modLine.versionList and '{version:' .. next(modLine.versionList) .. '}' or '') .. line";
    copy.replace(
        "Classes/Item.lua",
        "if modLine.crafted then\n\t\t\tline =",
        &format!("{write} if modLine.crafted then line ="),
    );
    let ring = "Test Loop\nIron Ring\nVersion: Pre 3.25\nVersion: Current\nVariant: Might\nVariant: Wit\nVariant: Sparks
Variant: Haste\nVariant: Wealth\nImplicits: 0\n{version:1}+90 to maximum Life\n{version:2}+40 to maximum Life
{variant:1}{group:1}+30 to Strength\n{variant:2}{group:1}+30 to Intelligence\n{variant:3}{group:2}9% increased Lightning Damage
{variant:4}{group:2}900% increased Spell Damage\n{version:1}{variant:5}{group:2}+70 to maximum Mana";
    copy.replace("Modules/Data.lua", "data.uniques = { }", "data.uniques = { test = { test_ring } }");
    copy.patch("Modules/Data.lua", |source| format!("local test_ring = [[\n{ring}\n]]\n{source}"));
    let session = on(&copy, "poe1").await;

    let equip = |variants: Value| json!([{ "op": "equip_unique", "name": "Test Loop", "slot": "Ring 1", "variants": variants }]);
    let worn = async || session.reply("get_items", json!({ "filter": "Ring 1" })).await.text;
    let found = session.reply("search_uniques", json!({ "query": "Test Loop" })).await.text;
    assert!(found.contains("+40 to maximum Life") && !found.contains("+90") && !found.contains("Wealth"), "{found}");
    let rows =
        honest_rows(&session, "rank_uniques", json!({ "slot": "Ring 1", "limit": 2, "guards": false, "grade": "any" }))
            .await;
    assert!(rows.iter().any(|row| row["name"] == "Test Loop" && row["variant"] == "Haste"), "{rows:?}");

    assert!(apply(&session, equip(json!(["Haste", "Wit"]))).await.contains("Variant: Wit; Haste."));
    let text = worn().await;
    assert!(
        ["+30 to Intelligence", "900% increased Spell Damage", "+40 to"].iter().all(|line| text.contains(line)),
        "{text}"
    );
    assert!(!text.contains("Strength") && !text.contains("Version"), "{text}");
    apply(&session, equip(json!(["Pre 3.25", "Wealth"]))).await;
    assert!(worn().await.contains("+90 to maximum Life") && worn().await.contains("+70 to maximum Mana"));
    assert!(refusal(&session, equip(json!(["Might", "Wit"]))).await.contains("cannot have Might and Wit at once"));
    assert!(refusal(&session, equip(json!(["Wealth"]))).await.contains("in this version"));
}

fn second_wand() -> Value {
    json!({ "op": "equip_item", "slot": "Weapon 1 Swap", "text": "Rarity: RARE\nSpare\nWithered Wand\n5% increased Spell Damage" })
}

async fn a_skill_is_tied_to_a_weapon_set_on_any_pob() {
    let tie = |set| json!([{ "op": "set_group_enabled", "group": "Mana Remnants", "weapon_set": set }]);
    let session = Session::on(sample("poe2")).await;
    assert!(apply(&session, tie(2)).await.contains("is on weapon set 2"));
    assert_eq!(session.stat("SpiritUnreserved").await, 100.0);
    apply(&session, tie(0)).await;
    assert_eq!(session.stat("SpiritUnreserved").await, 70.0);
    assert!(refusal(&session, tie(3)).await.contains("1, 2, or 0"));
    session.load(sample("poe1")).await;
    let tie = json!([{ "op": "set_group_enabled", "group": "1", "weapon_set": 2 }]);
    assert!(refusal(&session, tie).await.contains("Only Path of Exile 2"));
}

async fn a_skills_own_weapon_set_is_the_one_ranked() {
    let (copy, tab, setup) = (PobCopy::of("poe2").await, "Classes/SkillsTab.lua", "Modules/CalcSetup.lua");
    copy.append(tab, include_str!("../../shims/weapon_sets.lua"));
    let read = "socketGroup.set1, socketGroup.set2 = node.attrib.set1 ~= 'false', node.attrib.set2 ~= 'false'";
    copy.replace(tab, "socketGroup.slot = node.attrib.slot", read);
    copy.replace(
        tab,
        "slot = socketGroup.slot,",
        "set1 = tostring(socketGroup.set1), set2 = tostring(socketGroup.set2),",
    );
    copy.replace(setup, "env.build.itemsTab.activeItemSet.useSecondWeaponSet", "env.weaponSet == 2");
    copy.replace(setup, "build.itemsTab.activeItemSet.useSecondWeaponSet", "env.weaponSet == 2");
    copy.replace(setup, "env.build = build", "env.build, env.weaponSet = build, weapon_set_of(build)");
    let session = on(&copy, "poe2").await;
    let dps = session.stat("DPS").await;
    apply(&session, json!([second_wand(), { "op": "set_group_enabled", "group": "Spark", "weapon_set": 2 }])).await;
    assert!(session.stat("DPS").await < dps);
    assert_eq!(session.call("get_skills", json!({})).await["groups"][0]["weapon_set"], 2);

    let rows = honest_rows(&session, "rank_uniques", json!({ "slot": "weapon", "limit": 3, "guards": false })).await;
    assert!(rows.len() > 1 && rows.iter().all(|row| row["slot"] == "Weapon 1 Swap"), "{rows:?}");
    apply(&session, json!([{ "op": "swap_weapons" }])).await;
    assert!(apply(&session, json!([{ "op": "swap_weapons" }])).await.contains("tied to weapon set 2"));
}

async fn runes_keep_to_their_levels_limits_and_sockets() {
    let copy = PobCopy::of("poe2").await;
    copy.replace_everywhere(r"rank\[1\]", "levelReq");
    let facts = "for name, kinds in pairs(data.itemMods.Runes) do
        for _, rune in pairs(kinds) do
            rune.levelReq, rune.rank = rune.rank[1], nil
            rune.limit, rune.limitId, rune.isSocketBound = 1, 'Any', name == 'Lesser Body Rune'
        end
    end";
    copy.append("Modules/Data.lua", facts);
    let session = on(&copy, "poe2").await;
    let advised = async |level: u32| {
        honest_rows(
            &session,
            "rank_options",
            json!({ "kind": "rune", "max_level": level, "metric": "Life", "limit": 2 }),
        )
        .await
    };
    for (level, is_advised) in [(1, true), (90, false)] {
        assert_eq!(advised(level).await.iter().any(|row| row["name"] == "Lesser Body Rune"), is_advised);
    }

    let set = |slot, rune| json!([{ "op": "set_rune", "slot": slot, "rune": rune, "socket": 1 }]);
    apply(&session, set("Helmet", "Lesser Desert Rune")).await;
    assert!(refusal(&session, set("Boots", "Body Rune")).await.contains("share a limit of 1"));
    let rows = advised(90).await;
    assert!(rows.iter().all(|row| row["slot"] == "Helmet"), "{rows:?}");
    apply(&session, set("Helmet", "Lesser Body Rune")).await;
    assert_eq!(advised(90).await, [] as [Value; 0]);
    assert!(apply(&session, set("Helmet", "Body Rune")).await.contains("bound to its socket"));
}

async fn a_disabled_line_is_kept_and_not_counted() {
    let (copy, item) = (PobCopy::new().await, "Classes/Item.lua");
    copy.replace(item, "local lineFlags = {", "local lineFlags = { disabled = true,");
    copy.replace(item, "processModLine(modLine)\n\t\tif ", "processModLine(modLine)\n\t\tif not modLine.disabled and ");
    let write = "if modLine.crafted then\n\t\t\tline =";
    copy.replace(item, write, &format!("line = modLine.disabled and '{{disabled}}' .. line or line {write}"));
    let session = on(&copy, "poe1").await;
    let text = "Rarity: RARE\nCharm\nPaua Amulet\nImplicits: 1\n{disabled}{crafted}Allocates Whispers of Doom\n{disabled}Your hat glows";
    apply(&session, json!([{ "op": "equip_item", "slot": "Amulet", "text": text }])).await;
    let amulet = session.call("get_items", json!({ "filter": "Amulet" })).await["items"][0].take();
    assert!(amulet["text"].as_str().unwrap().contains("{disabled}Your hat glows"), "{amulet}");
    assert!(amulet["unsupported"].as_array().is_none_or(Vec::is_empty), "{amulet}");
    assert!(!session.reply("rank_anoints", json!({ "limit": 1 })).await.text.contains("Whispers of Doom"));
}

async fn an_abyss_jewel_is_a_timeless_jewel() {
    let copy = PobCopy::new().await;
    copy.append("Classes/PassiveSpec.lua", include_str!("../../shims/abyss_jewels.lua"));
    let conquer = "local build_mods = ItemClass.BuildModList
        function ItemClass:BuildModList()
            build_mods(self)
            if self.title == 'Test Eye' then self.jewelData.conqueredBy = { id = 1, conqueror = { id = 1, type = 'abyss_murderous' } } end
        end";
    copy.append("Classes/Item.lua", conquer);
    let session = on(&copy, "poe1").await;
    let sockets = json!([{ "op": "allocate_node", "node": 61419 }, { "op": "allocate_node", "node": 36634 }]);
    apply(&session, sockets).await;
    let bare = session.stat("DPS").await;
    let eye = "Rarity: UNIQUE\nTest Eye\nMurderous Eye Jewel\nImplicits: 0";
    apply(&session, json!([{ "op": "equip_item", "slot": "Jewel 61419", "text": eye }])).await;
    assert!(session.stat("DPS").await > 1.1 * bare);

    let legion = json!([{ "op": "equip_timeless", "conqueror": "Kaom", "seed": 12345, "socket": 36634 }]);
    assert!(refusal(&session, legion).await.contains("limited to 1"));
    honest_rows(&session, "rank_passives", json!({ "limit": 3 })).await;
    let timeless =
        session.call("search_timeless_jewels", json!({ "jewel": "Kaom", "seed": 12345, "guards": false })).await;
    assert!(timeless["results"].as_array().is_none_or(Vec::is_empty), "none makes up for the eye: {timeless}");
}

async fn a_granted_skill_takes_its_own_supports() {
    let (copy, wand) = (
        PobCopy::of("poe2").await,
        second_wand()["text"].as_str().unwrap().replace("5%", "Grants Skill: Level 10 Chaos Bolt\n5%"),
    );
    let equip = json!([{ "op": "equip_item", "slot": "Weapon 1", "text": wand }, { "op": "set_main_skill", "skill": "Chaos Bolt" }]);
    let support = json!([{ "op": "add_gem", "gem": "Rapid Casting II" }]);
    let usual = Session::on(sample("poe2")).await;
    apply(&usual, equip.clone()).await;
    assert!(refusal(&usual, support.clone()).await.contains("create a group"));

    let rewrite = "wipeTable(group.gemList)\n\t\t\t\tt_insert(group.gemList, activeGemInstance)";
    copy.replace("Modules/CalcSetup.lua", rewrite, "group.gemList[1] = activeGemInstance");
    let session = on(&copy, "poe2").await;
    apply(&session, equip).await;
    let dps = session.stat("DPS").await;
    apply(&session, support).await;
    assert!(session.stat("DPS").await > dps);
    assert!(!honest_rows(&session, "rank_support_gems", json!({ "limit": 2, "guards": false })).await.is_empty());
    assert!(
        refusal(&session, json!([{ "op": "remove_gem", "gem": "1" }])).await.contains("Its supports can be changed")
    );
    apply(&session, json!([{ "op": "remove_gem", "gem": "Rapid Casting II" }])).await;
    assert!(is_close(session.stat("DPS").await, dps, 1e-9));
}

async fn viscera_are_imported_or_named_as_lost() {
    let torso = json!({
        "inventoryId": "VisceraBody", "frameType": 15, "name": "", "typeLine": "Test Torso", "ilvl": 80,
        "implicitMods": [{ "description": "+100 to maximum Life" }],
    });
    let hat = json!({ "inventoryId": "Helm", "frameType": 0, "name": "", "typeLine": "Iron Hat", "ilvl": 1 });
    let character = json!({
        "class": "Witch", "level": 90, "equipment": [hat], "passives": { "hashes": [] }, "wickerman": [torso], "guardian": [hat],
    });
    let (usual, source) = (Session::warm(), json!({ "source": character.to_string() }));
    let warnings = usual.call("import_character", source.clone()).await.to_string();
    assert!(warnings.contains("does not know: Test Torso") && warnings.contains("guardian's items"), "{warnings}");

    let copy = PobCopy::new().await;
    copy.append(
        "Modules/Data.lua",
        "data.viscera = {} data.itemBases['Test Torso'] = { type = 'Viscera', tags = {}, req = {} }",
    );
    copy.replace("Classes/ItemsTab.lua", "\"Flask 5\" }", "\"Flask 5\", \"Head\", \"Body\" }");
    let fits = "IsItemValidForSlot(item, slotName, itemSet)\n";
    copy.replace(
        "Classes/ItemsTab.lua",
        fits,
        &format!("{fits} if item.type == 'Viscera' then return slotName == 'Body' end "),
    );
    copy.replace("Classes/ImportTab.lua", "local slotMap = {", "local slotMap = { VisceraBody = 'Body',");
    copy.replace("Classes/ImportTab.lua", "local rarityMap = {", "local rarityMap = { [15] = 'NORMAL',");
    let session = copy.session();
    session.call("import_character", source).await;
    let life = usual.stat("Life").await;
    assert_eq!(session.stat("Life").await, life + 100.0);
    for slot in ["body", "Body"] {
        let equipped = apply(&session, json!([{ "op": "equip_unique", "name": "Tabula Rasa", "slot": slot }])).await;
        assert!(equipped.contains("Body Armour"), "{equipped}");
    }
    apply(&session, json!([{ "op": "unequip_slot", "slot": "body" }])).await;
    assert_eq!(session.stat("Life").await, life + 100.0);
    apply(&session, json!([{ "op": "unequip_slot", "slot": "Body" }])).await;
    assert_eq!(session.stat("Life").await, life);
}

async fn attached_brands_are_counted_once() {
    let brand = json!([
        { "op": "create_socket_group", "gems": ["Storm Brand"], "set_main": true },
        { "op": "add_custom_mod", "text": "You can have an additional Brand Attached to an Enemy" },
    ]);
    let count = async |session: Session| {
        apply(&session, brand.clone()).await;
        session.stat("Storm Brand.Count").await
    };
    let copy = PobCopy::new().await;
    let begin = "function calcs.offence(env, actor, activeSkill)";
    copy.replace(
        "Modules/CalcOffence.lua",
        begin,
        &format!("{begin} actor.output.AttachedBrandCount = activeSkill.skillFlags.brand and 2"),
    );
    assert_eq!([count(Session::on(sample("poe1")).await).await, count(on(&copy, "poe1").await).await], [2.0, 1.0]);
}
