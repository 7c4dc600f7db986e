"""Vertices and texels exactly as the client holds them, under Wrath's rules. Writes client_bytes.png."""

import struct

from PIL import Image

import renderer as gx

# GxVBF_PCT: position, colour as B, G, R, A, and one coordinate set.
vertex = struct.Struct("<3f4B2f")
corners = [(-1, -1, 0, 1), (1, -1, 1, 1), (-1, 1, 0, 0), (1, 1, 1, 0)]
data = b"".join(vertex.pack(x, y, 0, 128, 255, 255, 255, u, v) for x, y, u, v in corners)
mesh = gx.Mesh("GxVBF_PCT", data, primitive="TriangleStrip")

# GxTex_Argb4444. Wrath's AlphaKey keeps alpha from 224 up, so the last texel, at 0xD, is dropped.
texture = gx.Texture("GxTex_Argb4444", (2, 2), struct.pack("<4H", 0xFF00, 0xF0F0, 0xE00F, 0xDFFF))
material = gx.Material("GxBlend_AlphaKey", [gx.Stage(texture, "GxTexBlend_Mod", filter="Nearest")])

with gx.Device.offscreen((64, 64), client="wrath") as device:
    device.clear((0.2, 0.2, 0.2))
    device.draw(mesh, material)
    Image.fromarray(device.read()[..., :3]).save("client_bytes.png")
