"""The client's names for animation ids, texture types, attachment points and key bones."""

from collections import Counter
from collections.abc import Iterable, Mapping

# AnimationData from id 0. The same list follows it once more, for creatures in flight.
_GROUND = """
Stand Death Spell Stop Walk Run Dead Rise StandWound CombatWound CombatCritical ShuffleLeft ShuffleRight
Walkbackwards Stun HandsClosed AttackUnarmed Attack1H Attack2H Attack2HL ParryUnarmed Parry1H Parry2H
Parry2HL ShieldBlock ReadyUnarmed Ready1H Ready2H Ready2HL ReadyBow Dodge SpellPrecast SpellCast
SpellCastArea NPCWelcome NPCGoodbye Block JumpStart Jump JumpEnd Fall SwimIdle Swim SwimLeft SwimRight
SwimBackwards AttackBow FireBow ReadyRifle AttackRifle Loot ReadySpellDirected ReadySpellOmni
SpellCastDirected SpellCastOmni BattleRoar ReadyAbility Special1H Special2H ShieldBash EmoteTalk EmoteEat
EmoteWork EmoteUseStanding EmoteTalkExclamation EmoteTalkQuestion EmoteBow EmoteWave EmoteCheer EmoteDance
EmoteLaugh EmoteSleep EmoteSitGround EmoteRude EmoteRoar EmoteKneel EmoteKiss EmoteCry EmoteChicken EmoteBeg
EmoteApplaud EmoteShout EmoteFlex EmoteShy EmotePoint Attack1HPierce Attack2HLoosePierce AttackOff
AttackOffPierce Sheath HipSheath Mount RunRight RunLeft MountSpecial Kick SitGroundDown SitGround
SitGroundUp SleepDown Sleep SleepUp SitChairLow SitChairMed SitChairHigh LoadBow LoadRifle AttackThrown
ReadyThrown HoldBow HoldRifle HoldThrown LoadThrown EmoteSalute KneelStart KneelLoop KneelEnd
AttackUnarmedOff SpecialUnarmed StealthWalk StealthStand Knockdown EatingLoop UseStandingLoop
ChannelCastDirected ChannelCastOmni Whirlwind Birth UseStandingStart UseStandingEnd CreatureSpecial Drown
Drowned FishingCast FishingLoop Fly EmoteWorkNoSheathe EmoteStunNoSheathe EmoteUseStandingNoSheathe
SpellSleepDown SpellKneelStart SpellKneelLoop SpellKneelEnd Sprint InFlight Spawn Close Closed Open Opened
Destroy Destroyed Rebuild Custom0 Custom1 Custom2 Custom3 Despawn Hold Decay BowPull BowRelease ShipStart
ShipMoving ShipStop GroupArrow Arrow CorpseArrow GuideArrow Sway DruidCatPounce DruidCatRip DruidCatRake
DruidCatRavage DruidCatClaw DruidCatCower DruidBearSwipe DruidBearBite DruidBearMaul DruidBearBash
DragonTail DragonStomp DragonSpit DragonSpitHover DragonSpitFly EmoteYes EmoteNo JumpLandRun LootHold LootUp
StandHigh Impact LiftOff Hover SuccubusEntice EmoteTrain EmoteDead EmoteDanceOnce Deflect EmoteEatNoSheathe
Land Submerge Submerged Cannibalize ArrowBirth GroupArrowBirth CorpseArrowBirth GuideArrowBirth
EmoteTalkNoSheathe EmotePointNoSheathe EmoteSaluteNoSheathe EmoteDanceSpecial Mutilate CustomSpell01
CustomSpell02 CustomSpell03 CustomSpell04 CustomSpell05 CustomSpell06 CustomSpell07 CustomSpell08
CustomSpell09 CustomSpell10 StealthRun Emerge Cower Grab GrabClosed GrabThrown
""".split()  # noqa: SIM905
ANIMATIONS = dict(enumerate([*_GROUND, *(f"Fly{name}" for name in _GROUND), "ToFly", "ToHover", "ToGround"]))

TEXTURE_TYPES = {1: "body", 2: "item", 6: "hair", 8: "fur", 11: "skin1", 12: "skin2", 13: "skin3"}

# By id, from 0. A mount's rider sits at 0, and a weapon's enchantments glow at 0 to 4.
ATTACHMENTS = """
Shield HandRight HandLeft ElbowRight ElbowLeft ShoulderRight ShoulderLeft KneeRight KneeLeft HipRight HipLeft
Helm Back ShoulderFlapRight ShoulderFlapLeft ChestBloodFront ChestBloodBack Breath Name Base Head
SpellHandLeft SpellHandRight Special1 Special2 Special3 SheathMainHand SheathOffHand SheathShield NameMounted
LargeWeaponLeft LargeWeaponRight HipWeaponLeft HipWeaponRight Chest HandArrow Bullet SpellHandOmni
SpellHandDirected VehicleSeat1 VehicleSeat2 VehicleSeat3 VehicleSeat4 VehicleSeat5 VehicleSeat6 VehicleSeat7
VehicleSeat8 FootLeft FootRight ShieldNoGlove SpineLow AlteredShoulderRight AlteredShoulderLeft BeltBuckle
SheathCrossbow HeadTop VirtualSpell Backpack
""".split()  # noqa: SIM905

# By id, from 0.
KEY_BONES = """
ArmL ArmR ShoulderL ShoulderR SpineLow Waist Head Jaw IndexFingerR MiddleFingerR PinkyFingerR RingFingerR
ThumbR IndexFingerL MiddleFingerL PinkyFingerL RingFingerL ThumbL $BTH $CSR $CSL _Breath _Name _NameMount
$CHD $CCH Root Wheel1 Wheel2 Wheel3 Wheel4 Wheel5 Wheel6 Wheel7 Wheel8
""".split()  # noqa: SIM905


def attachment_name(id: int) -> str:
    """The name of an attachment point. One that has none is called by its number."""
    return ATTACHMENTS[id] if id < len(ATTACHMENTS) else str(id)


def sequence_names(ids: Iterable[int], known: Mapping[int, str] = ANIMATIONS) -> list[str]:
    """A distinct name for each sequence: Stand, then Stand.1 for the next of that name."""
    seen: Counter[str] = Counter()
    names = []
    for id in ids:
        name = known.get(id, f"Animation{id}")
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names
