"""The first bytes of archives, of models, and of files that hold nothing that we can draw."""

import re

from renderer.errors import GxError

HEAD_BYTES = 64  # as much of a file as any signature needs
LFS_POINTER = b"version https://git-lfs"
ARCHIVE = rb"MPQ[\x1a\x1b]"
# What a model's file can start with: the old header, or any chunk of the newer container.
M2_TAGS = tuple(
    b"MD20 MD21 SFID TXID AFID SKID BFID PFID PFDC LDV1 PABC PADC PSBC PEDC TXAC EXPT EXP2 PGD1 GPID RPID "
    b"EDGF WFV1 WFV2 WFV3 NERF DBOC DETL TEXL AFRA PCOL DPIV".split()
)

NOT_DRAWN = {
    LFS_POINTER: "a Git LFS pointer in place of the real file; `git lfs pull` fetches that",
    rb"PTCH": "a PTCH patch to a file in an earlier archive; give the whole client as the data",
    ARCHIVE: "an MPQ archive; give it as the data, and name a file inside it",
    rb"WDBC": "a DBC table, which holds nothing to draw",
    rb"WDB[2-6]|WDC[1-5]|1SLC": "a DB2 table, which holds nothing to draw",
    rb"SKIN": "a .skin file, which holds the triangles of an M2 model; name the model",
    rb"AFM2|AFSA|AFSB": "an .anim file, which holds an animation of an M2 model; name the model",
    rb"SKL1": "a .skel file, which holds the bones of an M2 model; name the model",
    rb"MDLX": "an MDX model of Warcraft III or the 0.5 alpha, which is not read; only M2 models are",
    rb"M3DT|[34]3DM": "an M3 model, which is not read; only M2 models are",
    rb"REVM.{8}(FOAM|OMWM|DDLM|XDLM)": "a WDL file, a map's distant outline, which is not drawn",
    rb"BLTE": "a BLTE blob of CASC storage; give the whole install as the data, and name a file id",
    rb"[SH][VPS]XG": "a BLS file of compiled shaders, which is not read",
    rb"OggS|ID3|RIFF.{4}WAVE": "a sound, which holds nothing to draw",
    rb"PK\x03\x04|Rar!|7z\xbc\xaf": "a zip, rar or 7z archive, which is not read; unpack it first",
}


def refuse_not_drawn(data: bytes) -> None:
    """Raise an error that names the format, if the data starts like one in the table."""
    if re.match(b"|".join(NOT_DRAWN), data, re.DOTALL):  # one match settles it for nearly every file
        what = next(what for signature, what in NOT_DRAWN.items() if re.match(signature, data, re.DOTALL))
        raise GxError(f"this is {what}")


def refuse_lfs_pointer(data: bytes) -> None:
    """Refuse only a Git LFS pointer. This is for the reader of a format that is itself in the table."""
    if data.startswith(LFS_POINTER):
        refuse_not_drawn(data)
