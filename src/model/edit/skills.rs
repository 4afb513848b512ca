//! The arguments of the edits that change socket groups and gems.

arguments! {
    #[schemars(extend("x-shorthand" = "name"))]
    pub struct NewGem {
        #[schemars(extend("x-aliases" = ["gem"]))]
        pub name: String,
        /// Default: the highest that the character's level allows without corruption.
        pub level: Option<u32>,
        /// Default: 0.
        pub quality: Option<u32>,
        pub enabled: Option<bool>,
        pub count: Option<u32>,
    }

    pub struct CreateSocketGroup {
        /// Names, or objects with name, level and quality.
        pub gems: Vec<NewGem>,
        /// The item that holds the gems; in PoE2, "Weapon 1" or "Weapon 1 Swap" ties them to a weapon set.
        pub slot: Option<String>,
        #[schemars(extend("x-aliases" = ["name"]))]
        pub label: Option<String>,
        /// Default: only if the build has no main skill.
        #[schemars(extend("x-aliases" = ["main"]))]
        pub set_main: Option<bool>,
        /// Counts the group in Full DPS.
        #[schemars(extend("x-aliases" = ["include_in_full_dps"]))]
        pub full_dps: Option<bool>,
    }

    pub struct DeleteSocketGroup {
        /// Its number in get_skills, a skill in it, its label or its slot.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group", "index", "name"]))]
        pub group: String,
    }

    pub struct AddGem {
        /// Its number in get_skills, a skill in it, its label or its slot. Default: the main skill's.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group"]))]
        pub group: Option<String>,
        #[schemars(extend("x-aliases" = ["name", "gem_name"]))]
        pub gem: String,
        /// Default: the highest that the character's level allows without corruption.
        pub level: Option<u32>,
        /// Default: 0.
        pub quality: Option<u32>,
    }

    pub struct RemoveGem {
        /// Its number in get_skills, a skill in it, its label or its slot. Default: the main skill's.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group"]))]
        pub group: Option<String>,
        /// Its name, or its index in the group.
        #[schemars(extend("x-aliases" = ["name", "gem_name", "index", "gem_index"]))]
        pub gem: String,
    }

    pub struct ReplaceGem {
        /// Its number in get_skills, a skill in it, its label or its slot. Default: the main skill's.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group"]))]
        pub group: Option<String>,
        /// Its name, or its index in the group.
        #[schemars(extend("x-aliases" = ["old", "old_gem", "from", "index", "gem_index"]))]
        pub gem: String,
        /// The new gem.
        #[schemars(extend("x-aliases" = ["new", "new_gem", "to", "replacement"]))]
        pub with: String,
        /// Default: the highest that the character's level allows without corruption.
        pub level: Option<u32>,
        /// Default: 0.
        pub quality: Option<u32>,
    }

    pub struct SetGem {
        /// Its number in get_skills, a skill in it, its label or its slot. Default: the main skill's.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group"]))]
        pub group: Option<String>,
        /// Its name, or its index in the group.
        #[schemars(extend("x-aliases" = ["name", "gem_name", "index", "gem_index"]))]
        pub gem: String,
        pub level: Option<u32>,
        pub quality: Option<u32>,
        pub enabled: Option<bool>,
        /// How many of the skill count in Full DPS.
        pub count: Option<u32>,
    }

    pub struct SetMainSkill {
        /// An active skill, by name.
        #[schemars(extend("x-aliases" = ["name", "gem"]))]
        pub skill: Option<String>,
        /// Its number in get_skills, a skill in it, its label or its slot. Default: the main skill's.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group"]))]
        pub group: Option<String>,
        /// The skill part or stat set, by name or number.
        #[schemars(extend("x-aliases" = ["skill_part", "stat_set"]))]
        pub part: Option<String>,
        #[schemars(extend("x-aliases" = ["stage_count"]))]
        pub stages: Option<u32>,
        #[schemars(extend("x-aliases" = ["mine_count"]))]
        pub mines: Option<u32>,
        /// The minion, spectre or companion.
        #[schemars(extend("x-aliases" = ["spectre", "companion"]))]
        pub minion: Option<String>,
        pub minion_skill: Option<String>,
    }

    pub struct SetPlaystyle {
        /// All the damage skills: names, or objects with skill, share, part and count. Empty: back to our reading.
        #[schemars(extend("x-aliases" = ["damage_skills", "damage"]))]
        pub skills: Vec<PlayedSkill>,
    }

    #[schemars(extend("x-shorthand" = "skill"))]
    pub struct PlayedSkill {
        #[schemars(extend("x-aliases" = ["name", "gem"]))]
        pub skill: String,
        /// Its weight against the others; 0 leaves it out. Default: by damage.
        #[schemars(extend("x-aliases" = ["share_percent", "weight"]))]
        pub share: Option<f64>,
        /// The skill part or stat set, by name or number.
        pub part: Option<String>,
        /// How many minions, totems or hits deal it at once.
        pub count: Option<f64>,
    }

    pub struct SetGroupEnabled {
        /// Its number in get_skills, a skill in it, its label or its slot.
        #[schemars(extend("x-aliases" = ["group_index", "socket_group", "index", "name"]))]
        pub group: String,
        pub enabled: Option<bool>,
        /// Counts the group in Full DPS.
        #[schemars(extend("x-aliases" = ["include_in_full_dps"]))]
        pub full_dps: Option<bool>,
        /// Moves the gems to this item, or "None".
        pub slot: Option<String>,
        /// PoE2: the skill's own set, 1 or 2; 0 for both.
        pub weapon_set: Option<u32>,
    }
}

impl From<&str> for NewGem {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}
