"""The columns that we read from the DB2 tables of clients from 8.0 on, Classic among them."""

from typing import NamedTuple

from renderer.formats.table_layouts import ColumnType

LAST, PARENT = -1, -2  # in place of a column's number: the last column, and the id of the row's parent


class Db2Column(NamedTuple):
    """`moved` is its number in a table that has `MOVED_FROM_WIDTH` columns or more."""

    number: int
    type: ColumnType = "uint"
    bits: int = 32
    length: int | None = None
    moved: int | None = None
    optional: bool = False


class Db2Layout(NamedTuple):
    """A table is found by its file id, and recognised by the hash in its header."""

    file_id: int
    table_hash: int
    columns: dict[str, Db2Column]


MOVED_FROM_WIDTH = 33  # CreatureModelData gained two columns in 10.1
# The layout hashes of 7.3, the tests of 8.0 and the first Classic, whose columns are in another order.
EARLY_LAYOUTS = frozenset(
    {0xCFD2D5EF, 0x406268DF, 0xC285819E, 0x5D6823C8, 0x7589F3F0, 0x983BD312, 0xDA590248}
)

DB2_LAYOUTS = {
    "CreatureDisplayInfo": Db2Layout(
        1108759,
        0xBFDAF9F1,
        {
            "model": Db2Column(1, bits=16),
            "scale": Db2Column(4, "float"),
            "alpha": Db2Column(5, bits=8),
            "npc": Db2Column(7),
            "particle_color": Db2Column(9, bits=16),
            "skin_ids": Db2Column(LAST, length=4),  # there are three until 10.0
        },
    ),
    "CreatureModelData": Db2Layout(
        1365368,
        0x7F695FA5,
        {
            "file_id": Db2Column(2),
            "geoset_data": Db2Column(16, moved=18, optional=True),  # not 0 if displays choose its geosets
            "scale": Db2Column(19, "float", moved=21, optional=True),
        },
    ),
    "CreatureDisplayInfoGeosetData": Db2Layout(
        1720141,
        0xA82DCC8C,
        {"display": Db2Column(PARENT), "group": Db2Column(0, bits=8), "variant": Db2Column(1, bits=8)},
    ),
    "ParticleColor": Db2Layout(
        1284820,
        0xE89BEFDA,
        {"start": Db2Column(0, length=3), "middle": Db2Column(1, length=3), "end": Db2Column(2, length=3)},
    ),
}
