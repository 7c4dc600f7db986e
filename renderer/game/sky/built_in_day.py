"""A day of our own, for scenes that have no light tables. The colours are not the client's."""

from dataclasses import replace

from renderer.game.sky.bands import Band, ColorBand, LightParams

# The sun is up from about 06:00 to 21:00, as the client's is. The day's colours hold from 09:00 to 17:00.
_HOURS = (4.0, 6.25, 9.0, 17.0, 19.25, 20.75, 22.25)

# fmt: off
_COLORS = (
    # night    dawn      day       evening   dusk
    (0x485C88, 0xD89060, 0xD0B488, 0xF0A050, 0xB8603C),  # diffuse
    (0x283450, 0x585470, 0x74808C, 0x66627A, 0x484260),  # ambient
    (0x02040E, 0x24386C, 0x2A60B8, 0x2C4C94, 0x182050),  # zenith
    (0x060C20, 0x6070A4, 0x5C9CDC, 0x6888BC, 0x54487C),  # ring 1
    (0x0A1630, 0xB898A4, 0x88BCE8, 0xB4ACB8, 0xA8607C),  # ring 2
    (0x10203C, 0xF0B48C, 0xACD0EC, 0xF0C490, 0xEC8458),  # ring 3
    (0x142642, 0xF4BC8C, 0xB8D4E8, 0xF4C488, 0xF09850),  # ring 4
    (0x101C34, 0xA88C90, 0xA4C0D8, 0xC0A490, 0x805868),  # fog
    (0x505050, 0x505050, 0x505050, 0x505050, 0x505050),  # shadow
    (0xC8D8F8, 0xFFC890, 0xFFF4DC, 0xFFD090, 0xFFA060),  # sun and moon
    (0x1C2840, 0xA87048, 0x787060, 0xA07440, 0xC06438),  # clouds, sunlit
    (0x182440, 0x605878, 0x788498, 0x686078, 0x504060),  # clouds, shade
    (0x080E1C, 0x383448, 0x545C68, 0x403C4C, 0x282440),  # clouds, base
    (0x000000, 0x000000, 0x000000, 0x000000, 0x000000),  # unused
    (0x204858, 0x2C6474, 0x2C8090, 0x2C7080, 0x285468),  # ocean, shallow
    (0x08182C, 0x102C48, 0x0C3858, 0x10304C, 0x0C2440),  # ocean, deep
    (0x284C4C, 0x3C6C68, 0x408878, 0x44786C, 0x385C5C),  # river, shallow
    (0x102838, 0x1C4054, 0x1C5068, 0x1C485C, 0x18344C),  # river, deep
)
# fmt: on
_FOG = 7


def _through_the_day(night: int, dawn: int, day: int, evening: int, dusk: int) -> ColorBand:
    return tuple(zip(_HOURS, (night, dawn, day, day, evening, dusk, night), strict=True))


def _floats(fog_end: float, fog_start: float) -> list[Band]:
    return [[(0.0, value)] for value in (fog_end, fog_start, 1.0, 0.45, 1.0, 1.0)]


CLEAR = LightParams([_through_the_day(*row) for row in _COLORS], _floats(750, 0.3), highlight=1.0, glow=0.3)


def _in_fog(fog: ColorBand, end: float, start: float, glow: float) -> LightParams:
    colors = [fog if number == _FOG else band for number, band in enumerate(CLEAR.colors)]
    return replace(CLEAR, colors=colors, floats=_floats(end, start), glow=glow)


UNDER_WATER = _in_fog(_through_the_day(0x06141E, 0x143844, 0x1C5864, 0x184854, 0x102C3C), 110, -0.3, 0.6)
# The screen effect of death brightens much, so the dead have the dark colours of dusk.
DEATH = LightParams([[(0.0, row[-1])] for row in _COLORS], _floats(450, 0.0), glow=0.8)

# By the slots of a row of Light.dbc.
SLOTS = {0: CLEAR, 1: UNDER_WATER, 4: DEATH}

# By the LightParams ids that slime and magma name.
UNDER_LIQUID = {6: _in_fog([(0.0, 0x307010)], 25, -0.5, 1.0), 7: _in_fog([(0.0, 0xC83808)], 15, -0.5, 1.0)}
