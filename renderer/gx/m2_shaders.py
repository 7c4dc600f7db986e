"""The client's M2 pixel and vertex shaders. Each is the function of the same name in glsl/m2."""

from typing import NamedTuple

from renderer.errors import GxError

# A texel that leaves a shader's result as if the texture were not there. None stands for the first texture's.
Neutral = tuple[int, int, int, int] | None
WHITE, GREY, CLEAR, FIRST = (255, 255, 255, 255), (128, 128, 128, 128), (0, 0, 0, 0), None


class PixelShader(NamedTuple):
    """How a batch's textures are combined."""

    number: int | None  # the client's; None for those that only Wrath has
    name: str
    neutral: tuple[Neutral, ...]  # for each texture after the first, what is drawn where it is missing

    @property
    def textures(self) -> int:
        """How many textures it reads."""
        return 1 + len(self.neutral)


class VertexShader(NamedTuple):
    """Where a batch's textures lie."""

    name: str
    coords: tuple[str, ...]  # for each texture: the vertex's set T1 or T2, or the sphere map Env
    edge_fade: bool = False

    @property
    def matrices(self) -> tuple[int | None, int | None]:
        """Which texture's transform moves T1, and which one's moves T2. None: the set is not read."""
        return 0 if "T1" in self.coords else None, self.coords.index("T2") if "T2" in self.coords else None


# fmt: off
PIXEL_SHADERS = {row.name: row for row in (
    PixelShader(0,    "Combiners_Opaque",                         ()),
    PixelShader(1,    "Combiners_Mod",                            ()),
    PixelShader(2,    "Combiners_Opaque_Mod",                     (WHITE,)),
    PixelShader(3,    "Combiners_Opaque_Mod2x",                   (GREY,)),
    PixelShader(4,    "Combiners_Opaque_Mod2xNA",                 (GREY,)),
    PixelShader(5,    "Combiners_Opaque_Opaque",                  (WHITE,)),
    PixelShader(6,    "Combiners_Mod_Mod",                        (WHITE,)),
    PixelShader(7,    "Combiners_Mod_Mod2x",                      (GREY,)),
    PixelShader(8,    "Combiners_Mod_Add",                        (CLEAR,)),
    PixelShader(9,    "Combiners_Mod_Mod2xNA",                    (GREY,)),
    PixelShader(10,   "Combiners_Mod_AddNA",                      (CLEAR,)),
    PixelShader(11,   "Combiners_Mod_Opaque",                     (WHITE,)),
    PixelShader(12,   "Combiners_Opaque_Mod2xNA_Alpha",           (GREY,)),
    PixelShader(13,   "Combiners_Opaque_AddAlpha",                (CLEAR,)),
    PixelShader(14,   "Combiners_Opaque_AddAlpha_Alpha",          (CLEAR,)),
    PixelShader(15,   "Combiners_Opaque_Mod2xNA_Alpha_Add",       (GREY, CLEAR)),
    PixelShader(16,   "Combiners_Mod_AddAlpha",                   (CLEAR,)),
    PixelShader(17,   "Combiners_Mod_AddAlpha_Alpha",             (CLEAR,)),
    PixelShader(18,   "Combiners_Opaque_Alpha_Alpha",             (CLEAR,)),
    PixelShader(19,   "Combiners_Opaque_Mod2xNA_Alpha_3s",        (GREY, CLEAR)),
    PixelShader(20,   "Combiners_Opaque_AddAlpha_Wgt",            (CLEAR,)),
    PixelShader(21,   "Combiners_Mod_Add_Alpha",                  (CLEAR,)),
    PixelShader(22,   "Combiners_Opaque_ModNA_Alpha",             (WHITE,)),
    PixelShader(23,   "Combiners_Mod_AddAlpha_Wgt",               (CLEAR,)),
    PixelShader(24,   "Combiners_Opaque_Mod_Add_Wgt",             (CLEAR,)),
    PixelShader(25,   "Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha", (GREY, CLEAR)),
    PixelShader(26,   "Combiners_Mod_Dual_Crossfade",             (FIRST, FIRST)),
    PixelShader(27,   "Combiners_Opaque_Mod2xNA_Alpha_Alpha",     (GREY, CLEAR)),
    PixelShader(28,   "Combiners_Mod_Masked_Dual_Crossfade",      (FIRST, FIRST, WHITE)),
    PixelShader(29,   "Combiners_Opaque_Alpha",                   (CLEAR,)),
    PixelShader(30,   "Guild",                                    (CLEAR, CLEAR)),
    PixelShader(31,   "Guild_NoBorder",                           (CLEAR,)),
    PixelShader(32,   "Guild_Opaque",                             (CLEAR, CLEAR)),
    PixelShader(33,   "Combiners_Mod_Depth",                      ()),
    PixelShader(34,   "Illum",                                    (CLEAR,)),
    PixelShader(35,   "Combiners_Mod_Mod_Mod_Const",              (WHITE, WHITE)),
    PixelShader(36,   "Combiners_Mod_Mod_Depth",                  (WHITE,)),
    PixelShader(None, "Combiners_Decal",                          ()),
    PixelShader(None, "Combiners_Fade",                           ()),
    PixelShader(None, "Combiners_Add",                            ()),
    PixelShader(None, "Combiners_Mod2x",                          ()),
    PixelShader(None, "Combiners_Opaque_Add",                     (CLEAR,)),
    PixelShader(None, "Combiners_Opaque_AddNA",                   (CLEAR,)),
    PixelShader(None, "Combiners_Mod_Add_Wrath",                  (CLEAR,)),
    PixelShader(None, "Combiners_Add_Mod",                        (WHITE,)),
    PixelShader(None, "Combiners_Mod2x_Mod2x",                    (GREY,)),
)}

VERTEX_SHADERS = {row.name: row for row in (
    VertexShader("Diffuse_T1",             ("T1",)),
    VertexShader("Diffuse_T2",             ("T2",)),
    VertexShader("Diffuse_Env",            ("Env",)),
    VertexShader("Diffuse_T1_T1",          ("T1", "T1")),
    VertexShader("Diffuse_T1_T2",          ("T1", "T2")),
    VertexShader("Diffuse_T1_Env",         ("T1", "Env")),
    VertexShader("Diffuse_Env_T1",         ("Env", "T1")),
    VertexShader("Diffuse_Env_T2",         ("Env", "T2")),
    VertexShader("Diffuse_Env_Env",        ("Env", "Env")),
    VertexShader("Diffuse_T1_Env_T1",      ("T1", "Env", "T1")),
    VertexShader("Diffuse_T1_Env_T2",      ("T1", "Env", "T2")),
    VertexShader("Diffuse_T1_T1_T1",       ("T1", "T1", "T1")),
    VertexShader("Diffuse_T1_T2_T1",       ("T1", "T2", "T1")),
    VertexShader("Diffuse_T1_T1_T1_T2",    ("T1", "T1", "T1", "T2")),
    VertexShader("Diffuse_T1_T2_T3",       ("T1", "T2", "T2")),
    VertexShader("Color_T1_T2_T3",         ("T1", "T2", "T2")),
    VertexShader("Diffuse_EdgeFade_T1",    ("T1",),      edge_fade=True),
    VertexShader("Diffuse_EdgeFade_Env",   ("Env",),     edge_fade=True),
    VertexShader("Diffuse_EdgeFade_T1_T2", ("T1", "T2"), edge_fade=True),
)}
# fmt: on

# The colours that the game hands to a few pixel shaders, with the values that change nothing.
GAME_COLORS = {
    "guild_background": (1.0, 1.0, 1.0),
    "guild_emblem": (1.0, 1.0, 1.0),
    "guild_border": (1.0, 1.0, 1.0),
    "constant_color": (1.0, 1.0, 1.0, 1.0),
}


def pixel_shader(name: int | str) -> PixelShader:
    """The row for a number, or for a name in any letter case, with or without `Combiners_`."""
    wanted = str(name).strip().lower()
    for row in PIXEL_SHADERS.values():
        numbered = row.number is not None and wanted == str(row.number)
        if numbered or row.name.lower() in (wanted, f"combiners_{wanted}"):
            return row
    raise GxError(f"{name!r} is no M2 pixel shader; `gxr explain m2pixel` lists them")


def vertex_shader(name: str) -> VertexShader:
    """The row for a name in any letter case, with or without `Diffuse_`."""
    wanted = str(name).strip().lower()
    for row in VERTEX_SHADERS.values():
        if row.name.lower() in (wanted, f"diffuse_{wanted}"):
            return row
    raise GxError(f"{name!r} is no M2 vertex shader; `gxr explain m2vertex` lists them")
