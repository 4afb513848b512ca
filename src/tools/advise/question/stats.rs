//! The stats and the slots that a question can name.

/// The words; PoB's names, of which the first is the one to raise; and a usual roll of it, if gear has one. `{}` stands
/// for each damage type that the question names. Particular wordings come first, and take their words from the others.
pub struct Stat(pub &'static str, pub &'static str, pub &'static str);

#[rustfmt::skip]
pub const STATS: &[Stat] = &[
    Stat("over ?cap|elemental weakness", "FireResistOverCap ColdResistOverCap LightningResistOverCap", ""),
    Stat("max(?:imum)? (?:\\w+ )?resistance", "{}Resist Missing{}Resist", "+1% to all maximum Elemental Resistances"),
    Stat("resistance", "{}Resist Missing{}Resist {}ResistOverCap {}MaximumHitTaken", "+30% to {} Resistance"),
    Stat("max(?:imum)? (?:\\w+ )?hits?|(?:biggest|largest|how (?:big|large) (?:of )?an?) (?:\\w+ )?hit", "{}MaximumHitTaken", ""),
    Stat("physical (?:damage )?(?:reduction|mitigation)|pdr", "PhysicalDamageReduction Armour PhysicalMaximumHitTaken", ""),
    Stat("(?:mana|life) costs?|costs?|mana per (?:use|cast|attack)", "ManaCost ManaPerSecondCost LifeCost", ""),
    Stat("cooldown(?: recovery)?", "Cooldown Speed", "15% increased Cooldown Recovery Rate"),
    Stat("mana regeneration", "ManaRegenRecovery ManaPerSecondCost", "40% increased Mana Regeneration Rate"),
    Stat("(?:energy shield (?:\\w+ )?)?recharg\\w+|energy shield come back", "EnergyShieldRecharge EnergyShieldRechargeDelay", ""),
    Stat("(?:life |energy shield )?(?:net )?(?:regeneration|recovery)|heal\\w*|degen\\w*", "LifeRegenRecovery NetLifeRegen TotalBuildDegen EnergyShieldRegenRecovery LifeLeechGainRate EnergyShieldLeechGainRate", "Regenerate 100 Life per second"),
    Stat("(?:life |mana )?leech\\w*", "LifeLeechGainRate EnergyShieldLeechGainRate ManaLeechGainRate", ""),
    Stat("ehp|effective (?:hit pool|life)", "TotalEHP", ""),
    Stat("energy shield", "EnergyShield", "+100 to maximum Energy Shield"),
    Stat("life", "Life LifeUnreserved", "+80 to maximum Life"),
    Stat("spirit", "Spirit SpiritReserved SpiritUnreserved", "+30 to Spirit"),
    Stat("mana|(?:un)?reserv\\w+", "Mana ManaReserved ManaUnreserved", "+80 to maximum Mana"),
    Stat("(?:item )?rarity|magic find|mf|iir", "EffectiveLootRarityMod", ""),
    Stat("stun\\w*", "StunThreshold StunAvoidChance SelfStunChance", ""),
    Stat("ward", "Ward", ""),
    Stat("armour", "Armour PhysicalDamageReduction", "+500 to Armour"),
    Stat("evasion|evade|dodge", "Evasion MeleeEvadeChance", "+500 to Evasion Rating"),
    Stat("deflect\\w*", "DeflectChance DeflectionRating", ""),
    Stat("(?:spell |attack )?block\\w*", "EffectiveBlockChance EffectiveSpellBlockChance BlockChanceMax LifeOnBlock EnergyShieldOnBlock", "+5% Chance to Block Attack Damage"),
    Stat("(?:spell )?suppress\\w*", "EffectiveSpellSuppressionChance", "+10% chance to Suppress Spell Damage"),
    Stat("(?:dot|damage over time) multiplier", "DPS", "+20% to Damage over Time Multiplier"),
    Stat("(?:crit )?multiplier|crit (?:damage(?: bonus)?|bonus)", "CritMultiplier", "+30% to Critical Strike Multiplier/30% increased Critical Damage Bonus"),
    Stat("crit(?:ting| strike| hit)?(?: chance)?", "CritChance CritMultiplier", "30% increased Global Critical Strike Chance/30% increased Critical Hit Chance"),
    Stat("accuracy|hit (?:chance|cap\\w*)|chance to hit|i (?:ever )?(?:miss|whiff)|ever missing", "HitChance", "+400 to Accuracy Rating"),
    Stat("move(?:ment)? speed|run speed|zoom\\w*", "EffectiveMovementSpeedMod", ""),
    Stat("attack (?:speed|rate)|attacks (?:per|a) sec\\w*", "Speed", "10% increased Attack Speed"),
    Stat("cast (?:speed|rate)|casts (?:per|a) sec\\w*", "Speed", "15% increased Cast Speed"),
    Stat("(?:trap |mine )?throw(?:ing)? speed|how fast (?:do|can) i throw", "TrapThrowingTime MineLayingTime", "15% increased Trap and Mine Throwing Speed"),
    Stat("minion (?:attack )?speed", "Speed", "15% increased Attack and Cast Speed"),
    Stat("burn(?:ing)? damage", "DPS", "30% increased Burning Damage"),
    Stat("average (?:hit|damage)|per hit|hit damage|(?:big|hard) is (?:one|a|each) \\w+", "AverageDamage", ""),
    Stat("spell damage", "DPS", "40% increased Spell Damage"),
    Stat("chaos penetration", "DPS", "Damage Penetrates 10% Chaos Resistance"),
    Stat("penetration", "DPS", "Damage Penetrates 10% Elemental Resistances"),
    Stat("(?:gem|skill|spell|minion) levels?|plus one", "GemLevel", "+1 to Level of all Skill Gems/+1 to Level of all Skills"),
    Stat("bleed\\w*", "BleedDPS BleedChance BleedDuration BleedStacks", ""),
    Stat("poison\\w*", "TotalPoisonDPS PoisonDPS PoisonChance PoisonStacks PoisonDuration", ""),
    Stat("ignit\\w*", "IgniteDPS IgniteChance IgniteDuration", ""),
    Stat("impal\\w*", "ImpaleDPS ImpaleChance ImpaleStacks", ""),
    Stat("shocks?|shocking", "ShockChance CurrentShock MaximumShock ShockEffectMod", ""),
    Stat("freez\\w*|chill\\w*", "FreezeChance FreezeBuildupAvg CurrentChill", ""),
    Stat("projectile speed", "ProjectileSpeedMod", "20% increased Projectile Speed"),
    Stat("(?:many|max) (?:traps|mines)|(?:trap|mine) limit", "ActiveTrapLimit ActiveMineLimit", ""),
    Stat("projectiles?|arrows?", "ProjectileCount PierceCount ChainMax", "Skills fire 1 additional Projectile"),
    Stat("radius|area", "AreaOfEffectRadiusMetres AreaOfEffectMod", ""),
    Stat("duration|how long do(?:es)? (?:my )?(?:_|it) last", "Duration DurationMod", ""),
    Stat("curse limit|curses|(?:second|2nd|another|extra) curse", "EnemyCurseLimit", ""),
    Stat("(?:power|frenzy|endurance|max\\w*|many) charges?", "PowerChargesMax FrenzyChargesMax EnduranceChargesMax", ""),
    Stat("attributes|attribute requirements?", "Str Dex Int ReqStr ReqDex ReqInt", "+15 to all Attributes"),
    Stat("strength", "Str ReqStr", "+40 to Strength"),
    Stat("dexterity", "Dex ReqDex", "+40 to Dexterity"),
    Stat("intelligence", "Int ReqInt", "+40 to Intelligence"),
];

#[rustfmt::skip]
pub const SLOTS: [(&str, &str); 9] = [
    ("helmet", "Helmet"), ("body(?: armour)?", "Body Armour"), ("gloves?", "Gloves"), ("boots?", "Boots"),
    ("belt|stygian", "Belt"), ("amulet", "Amulet"), ("rings?", "Ring 1"), ("off ?hand|quiver|focus|(?:my|a|new|best|better) shield", "Weapon 2"),
    ("weapons?|wands?|bow|crossbow|swords?|axes?|maces?|staff|quarterstaff|sceptres?|daggers?|claws?|spear", "Weapon 1"),
];

/// The words for a condition, and its key in PoB's configuration.
#[rustfmt::skip]
pub const CONDITIONS: [(&str, &str); 6] = [
    ("power charges?", "usePowerCharges"), ("frenzy charges?|frenzies", "useFrenzyCharges"),
    ("endurance charges?", "useEnduranceCharges"), ("onslaught", "buffOnslaught"), ("shocked", "conditionEnemyShocked"),
    ("fortify|fortification", "buffFortification"),
];

/// The words for a map's modifier, and its line at a high roll.
#[rustfmt::skip]
pub const MAP_MODS: [(&str, &str); 8] = [
    ("(?:no|cannot|cant) regeneration", "Players cannot Regenerate Life, Mana or Energy Shield"),
    ("(?:no|cannot|cant) leech", "Monsters cannot be Leeched from"),
    ("(?:less|reduced) (?:recovery|regeneration)", "Players have 60% less Recovery Rate of Life and Energy Shield"),
    ("(?:minus|negative) (?:\\S+ )?max\\w*", "Players have -12% to all maximum Resistances"),
    ("physical reflect\\w*", "Monsters reflect 18% of Physical Damage"),
    ("elemental reflect\\w*", "Monsters reflect 18% of Elemental Damage"),
    ("hexproof", "Monsters are Hexproof"),
    ("(?:less|reduced) block", "Players have 40% reduced Chance to Block"),
];
