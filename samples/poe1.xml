<?xml version="1.0" encoding="UTF-8"?>
<PathOfBuilding>
	<Build level="75" className="Witch" ascendClassName="Elementalist" targetVersion="3_0" characterLevelAutoMode="false" mainSocketGroup="1"/>
	<Tree activeSpec="1">
		<Spec treeVersion="3_28" classId="3" ascendClassId="2" nodes="1031,1203,1346,4184,4367,4397,5296,5743,7444,7938,11420,11645,13009,14936,16023,16790,17735,17821,18769,19501,19595,21330,21958,24362,27038,27203,30225,31875,32431,33310,33435,33755,36121,36542,36678,36858,37114,37569,39648,39841,41472,44184,44799,46469,48362,49254,49588,49605,53493,54447,54694,55647,56716,57197,57264,57362,58218,58998,60388,60398,60440,61259,61264,61653,63447,64210"/>
	</Tree>
	<Skills activeSkillSet="1">
		<SkillSet id="1">
			<Skill enabled="true" slot="Body Armour">
				<Gem nameSpec="Arc" level="18" quality="0" enabled="true"/>
				<Gem nameSpec="Spell Echo" level="18" quality="0" enabled="true"/>
				<Gem nameSpec="Lightning Penetration" level="18" quality="0" enabled="true"/>
				<Gem nameSpec="Added Lightning Damage" level="18" quality="0" enabled="true"/>
				<Gem nameSpec="Inspiration" level="18" quality="0" enabled="true"/>
			</Skill>
			<Skill enabled="true" slot="Helmet">
				<Gem nameSpec="Wrath" level="18" quality="0" enabled="true"/>
			</Skill>
			<Skill enabled="true" slot="Gloves">
				<Gem nameSpec="Conductivity" level="18" quality="0" enabled="true"/>
			</Skill>
			<Skill enabled="true" slot="Boots">
				<Gem nameSpec="Flame Dash" level="10" quality="0" enabled="true"/>
			</Skill>
		</SkillSet>
	</Skills>
	<Items activeItemSet="1">
		<Item id="1">
Rarity: RARE
Storm Song
Opal Wand
Item Level: 75
Sockets: B-B-B
Implicits: 1
35% increased Spell Damage
72% increased Spell Damage
14% increased Cast Speed
		</Item>
		<Item id="2">
Rarity: RARE
Gale Ward
Harmonic Spirit Shield
Item Level: 75
Sockets: B-B-B
Implicits: 1
12% increased Spell Damage
+75 to maximum Life
+30% to Fire Resistance
		</Item>
		<Item id="3">
Rarity: RARE
Dawn Brow
Hubris Circlet
Item Level: 75
Sockets: B-B-B-B
Implicits: 0
+80 to maximum Life
+35% to Cold Resistance
+32% to Lightning Resistance
		</Item>
		<Item id="4">
Rarity: RARE
Thunder Cloak
Vaal Regalia
Item Level: 75
Sockets: B-B-B-B-R
Implicits: 0
+105 to maximum Life
+38% to Fire Resistance
+40 to Intelligence
		</Item>
		<Item id="5">
Rarity: RARE
Spark Grip
Sorcerer Gloves
Item Level: 75
Sockets: B-B-B-B
Implicits: 0
+72 to maximum Life
+34% to Lightning Resistance
+38 to Dexterity
		</Item>
		<Item id="6">
Rarity: RARE
Rain Stride
Sorcerer Boots
Item Level: 75
Sockets: B-B-B-B
Implicits: 0
+74 to maximum Life
25% increased Movement Speed
+36% to Fire Resistance
		</Item>
		<Item id="7">
Rarity: RARE
Sky Charm
Jade Amulet
Item Level: 75
Implicits: 1
+25 to Dexterity
+62 to maximum Life
+42 to Strength
+28% to Lightning Resistance
		</Item>
		<Item id="8">
Rarity: RARE
Ember Loop
Coral Ring
Item Level: 75
Implicits: 1
+25 to maximum Life
+55 to maximum Life
+33% to Fire Resistance
+34% to Cold Resistance
		</Item>
		<Item id="9">
Rarity: RARE
Frost Band
Topaz Ring
Item Level: 75
Implicits: 1
+27% to Lightning Resistance
+52 to maximum Life
+31% to Cold Resistance
45% increased Mana Regeneration Rate
		</Item>
		<Item id="10">
Rarity: RARE
Cloud Cord
Leather Belt
Item Level: 75
Implicits: 1
+32 to maximum Life
+84 to maximum Life
+24% to Cold Resistance
+20% to Lightning Resistance
		</Item>
		<Item id="11">
Rarity: NORMAL
Divine Life Flask
Implicits: 0
		</Item>
		<ItemSet id="1">
			<Slot name="Weapon 1" itemId="1"/>
			<Slot name="Weapon 2" itemId="2"/>
			<Slot name="Helmet" itemId="3"/>
			<Slot name="Body Armour" itemId="4"/>
			<Slot name="Gloves" itemId="5"/>
			<Slot name="Boots" itemId="6"/>
			<Slot name="Amulet" itemId="7"/>
			<Slot name="Ring 1" itemId="8"/>
			<Slot name="Ring 2" itemId="9"/>
			<Slot name="Belt" itemId="10"/>
			<Slot name="Flask 1" itemId="11"/>
		</ItemSet>
	</Items>
	<Config activeConfigSet="1">
		<ConfigSet id="1">
			<Input name="enemyIsBoss" string="Boss"/>
			<Input name="conditionEnemyShocked" boolean="true"/>
		</ConfigSet>
	</Config>
	<Notes>^7A sample with room to improve: ^xE05030resistances^7 are short, and points are unspent.</Notes>
</PathOfBuilding>
