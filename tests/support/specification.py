"""The tests' own copy of the tables, from wowdev.wiki "Rendering". Nothing here comes from `renderer`."""


def _table(text):
    return {name: rest for name, *rest in map(str.split, text.strip().splitlines())}


# enabled, then source and destination factors for colour and for alpha
BLENDS = _table("""
Opaque            no  ONE ZERO ONE ZERO
AlphaKey          no  ONE ZERO ONE ZERO
Alpha             yes SRC_ALPHA ONE_MINUS_SRC_ALPHA ONE ONE_MINUS_SRC_ALPHA
Add               yes SRC_ALPHA ONE ZERO ONE
Mod               yes DST_COLOR ZERO DST_ALPHA ZERO
Mod2x             yes DST_COLOR SRC_COLOR DST_ALPHA SRC_ALPHA
ModAdd            yes DST_COLOR ONE DST_ALPHA ONE
InvSrcAlphaAdd    yes ONE_MINUS_SRC_ALPHA ONE ONE_MINUS_SRC_ALPHA ONE
InvSrcAlphaOpaque yes ONE_MINUS_SRC_ALPHA ZERO ONE_MINUS_SRC_ALPHA ZERO
SrcAlphaOpaque    yes SRC_ALPHA ZERO SRC_ALPHA ZERO
NoAlphaAdd        yes ONE ONE ZERO ONE
ConstantAlpha     yes CONSTANT_ALPHA ONE_MINUS_CONSTANT_ALPHA CONSTANT_ALPHA ONE_MINUS_CONSTANT_ALPHA
Screen            yes ONE_MINUS_DST_COLOR ONE ONE ZERO
BlendAdd          yes ONE ONE_MINUS_SRC_ALPHA ONE ONE_MINUS_SRC_ALPHA
""")

TEX_BLENDS = _table("""
Opaque  Mod   PassThru
Mod     Mod   Mod
Decal   Decal PassThru
Add     Add   Add
Mod2x   Mod2x Mod2x
Fade    Fade  PassThru
Mod2xNA Mod2x PassThru
AddNA   Add   PassThru
""")

TEX_OPS = _table("""
Mod      MODULATE    1 PREVIOUS TEXTURE  CONSTANT
Mod2x    MODULATE    2 PREVIOUS TEXTURE  CONSTANT
Add      ADD         1 PREVIOUS TEXTURE  CONSTANT
PassThru REPLACE     1 PREVIOUS TEXTURE  CONSTANT
Decal    INTERPOLATE 1 PREVIOUS TEXTURE  TEXTURE
Fade     INTERPOLATE 1 TEXTURE  PREVIOUS TEXTURE
""")

# stride, then the attributes in order
VERTEX_FORMATS = _table("""
P      0x0C Position
PN     0x18 Position Normal
PNC    0x1C Position Normal Color0
PNT    0x20 Position Normal TexCoord0
PNCT   0x24 Position Normal Color0 TexCoord0
PNT2   0x28 Position Normal TexCoord0 TexCoord1
PNCT2  0x2C Position Normal Color0 TexCoord0 TexCoord1
PC     0x10 Position Color0
PCT    0x18 Position Color0 TexCoord0
PCT2   0x20 Position Color0 TexCoord0 TexCoord1
PT     0x14 Position TexCoord0
PT2    0x1C Position TexCoord0 TexCoord1
PBNT2  0x30 Position BlendWeight BlendIndices Normal TexCoord0 TexCoord1
PNC2T2 0x30 Position Normal Color0 Color1 TexCoord0 TexCoord1
""")

ATTRIBUTE_SIZES = {
    "Position": 12,
    "BlendWeight": 4,
    "BlendIndices": 4,
    "Normal": 12,
    "Color0": 4,
    "Color1": 4,
    "TexCoord0": 8,
    "TexCoord1": 8,
}


def blends_of(client):
    return [name for name in BLENDS if client == "LEGION" or name != "BlendAdd"]


def alpha_ref(blend, client):
    if blend == "AlphaKey":
        return 128 if client in ("LEGION", "CATACLYSM") else 224
    return int(blend in ("Alpha", "Add", "Mod", "Mod2x", "ModAdd"))


def fog_color(blend, color):
    if blend in ("Add", "NoAlphaAdd", "BlendAdd", "ModAdd", "InvSrcAlphaAdd", "Screen"):
        return (0, 0, 0)
    return {"Mod": (1, 1, 1), "Mod2x": (128 / 255,) * 3}.get(blend, color)
