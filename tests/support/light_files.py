"""Light tables, built from Python values."""

from tests.support.dbc_files import dbc

MAP_CORNER = 32 * 1600 / 3


def params(color=0x808080, *, bands=None, fog=(500, 0.25), glow=0.5, skybox=0):
    """A LightParams row. Every colour is `color` all day, but for `bands`: {band: [(hour, colour), ...]}."""
    colors = [(bands or {}).get(band, [(0, color)]) for band in range(18)]
    floats = [[(0, float(value))] for value in (fog[0] * 36, fog[1], 1, 0.5, 1, 1)]
    return colors, floats, [1, skybox, 0, glow, 0.5, 1.0, 0.75, 1.0]


def light(slots, at=None, radii=(0, 0), map_id=0):
    """A Light row. With no place in the world, it is its map's default."""
    x, y, z = (MAP_CORNER, MAP_CORNER, 0) if at is None else at
    stored = (MAP_CORNER - y, z, MAP_CORNER - x, *radii)
    return [map_id, *(36.0 * value for value in stored), *slots]


def light_tables(lights, all_params, skies=(), fields=15):
    """{name: bytes}. Lights, params and skies have ids from 1, in the order given."""

    def numbered(rows, fields):
        return dbc([[number, *row] for number, row in enumerate(rows, 1)], fields)

    def bands(kind):
        rows = [keys for each in all_params for keys in each[kind]]
        times = [[round(hour * 120) for hour, _ in keys] + [0] * (16 - len(keys)) for keys in rows]
        return numbered(
            [[len(keys), *at, *dict(keys).values()] for keys, at in zip(rows, times, strict=True)], 34
        )

    tables = {
        "Light": numbered(lights, fields),
        "LightParams": numbered([each[2] for each in all_params], 9),
        "LightIntBand": bands(0),
        "LightFloatBand": bands(1),
        "LightSkybox": numbered(skies, 3),
    }
    return {f"DBFilesClient/{name}.dbc": data for name, data in tables.items()}
