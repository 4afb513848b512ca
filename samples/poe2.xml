<?xml version="1.0" encoding="UTF-8"?>
<PathOfBuilding2>
	<Build level="70" className="Sorceress" ascendClassName="Stormweaver" targetVersion="0_1" characterLevelAutoMode="false" mainSocketGroup="1"/>
	<Tree activeSpec="1">
		<Spec treeVersion="0_5" classId="7" classInternalId="7" ascendClassId="1" ascendancyInternalId="Sorceress1" nodes="116,1433,2254,2857,3215,3472,4061,4739,4931,5501,6715,7777,8616,8867,9642,10398,11672,14666,15969,18407,19125,21404,22290,22419,24338,26682,26739,27491,29432,29502,30979,31238,32404,33254,34058,36302,39037,39886,40721,41129,41372,42825,43893,44733,46358,46819,47307,47555,48030,48581,49759,51184,53975,54447,55104,56935,57710,59376,62436,64789"/>
	</Tree>
	<Skills activeSkillSet="1">
		<SkillSet id="1">
			<Skill enabled="true">
				<Gem nameSpec="Spark" level="15" quality="0" enabled="true"/>
				<Gem nameSpec="Rapid Casting II" level="1" quality="0" enabled="true"/>
				<Gem nameSpec="Lightning Penetration" level="1" quality="0" enabled="true"/>
			</Skill>
			<Skill enabled="true">
				<Gem nameSpec="Mana Remnants" level="12" quality="0" enabled="true"/>
			</Skill>
			<Skill enabled="true">
				<Gem nameSpec="Elemental Weakness" level="12" quality="0" enabled="true"/>
			</Skill>
		</SkillSet>
	</Skills>
	<Items activeItemSet="1">
		<Item id="1">
Rarity: RARE
Storm Song
Attuned Wand
Item Level: 75
Implicits: 0
78% increased Spell Damage
+2 to Level of all Lightning Spell Skills
18% increased Cast Speed
		</Item>
		<Item id="2">
Rarity: RARE
Gale Ward
Crystal Focus
Item Level: 75
Implicits: 0
60% increased Energy Shield
+28% to Fire Resistance
		</Item>
		<Item id="3">
Rarity: RARE
Dawn Brow
Jade Tiara
Item Level: 75
Implicits: 0
+90 to maximum Life
+32% to Cold Resistance
+30% to Lightning Resistance
		</Item>
		<Item id="4">
Rarity: RARE
Thunder Cloak
Altar Robe
Item Level: 75
Implicits: 0
+120 to maximum Life
70% increased Energy Shield
+34% to Fire Resistance
+24 to Intelligence
		</Item>
		<Item id="5">
Rarity: RARE
Spark Grip
Pauascale Gloves
Item Level: 75
Implicits: 0
+85 to maximum Life
+31% to Lightning Resistance
+22 to Intelligence
		</Item>
		<Item id="6">
Rarity: RARE
Rain Stride
Feathered Sandals
Item Level: 75
Implicits: 0
+80 to maximum Life
25% increased Movement Speed
+33% to Fire Resistance
		</Item>
		<Item id="7">
Rarity: RARE
Sky Charm
Lapis Amulet
Item Level: 75
Implicits: 1
+13 to Intelligence
+60 to maximum Life
+25 to Intelligence
+26% to Lightning Resistance
		</Item>
		<Item id="8">
Rarity: RARE
Ember Loop
Lazuli Ring
Item Level: 75
Implicits: 1
+25 to maximum Mana
+55 to maximum Life
+31% to Fire Resistance
+33% to Cold Resistance
		</Item>
		<Item id="9">
Rarity: RARE
Frost Band
Topaz Ring
Item Level: 75
Implicits: 1
+25% to Lightning Resistance
+52 to maximum Life
+27% to Cold Resistance
+26 to Intelligence
		</Item>
		<Item id="10">
Rarity: RARE
Cloud Cord
Rawhide Belt
Item Level: 75
Implicits: 1
25% increased Life Recovery from Flasks
+95 to maximum Life
+22% to Cold Resistance
+20% to Lightning Resistance
		</Item>
		<Item id="11">
Rarity: NORMAL
Ultimate Life Flask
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
</PathOfBuilding2>
