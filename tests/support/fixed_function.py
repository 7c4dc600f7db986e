"""The judge: the client's calls, made on Mesa's fixed-function pipeline.

It reads our values for their names, bytes and numbers alone. What each name means comes from its own tables.
"""

import ctypes
import itertools

import numpy as np

from tests.support import specification as spec
from tests.support.compatibility_context import GL, CompatibilityContext

PRIMITIVES = {
    "Points": "POINTS",
    "Lines": "LINES",
    "LineStrip": "LINE_STRIP",
    "Triangles": "TRIANGLES",
    "TriangleStrip": "TRIANGLE_STRIP",
    "TriangleFan": "TRIANGLE_FAN",
}
DEPTH_FUNCS = {"LessEqual": "LEQUAL", "Equal": "EQUAL", "GreaterEqual": "GEQUAL", "Less": "LESS"}
FILTERS = {
    "Nearest": ("NEAREST", "NEAREST"),
    "Linear": ("LINEAR", "LINEAR"),
    "NearestMipNearest": ("NEAREST_MIPMAP_NEAREST", "NEAREST"),
    "LinearMipNearest": ("LINEAR_MIPMAP_NEAREST", "LINEAR"),
    "LinearMipLinear": ("LINEAR_MIPMAP_LINEAR", "LINEAR"),
}
TEXGEN = {
    "Object": "OBJECT_LINEAR",
    "World": "EYE_LINEAR",
    "Eye": "EYE_LINEAR",
    "Reflection": "REFLECTION_MAP",
    "Normal": "NORMAL_MAP",
    "Sphere": "SPHERE_MAP",
}
TARGETS = {"CubeMap": "TEXTURE_CUBE_MAP", "Volume": "TEXTURE_3D", "Rectangle": "TEXTURE_RECTANGLE"}


def gl(name):
    return 0x8744 if name == "MODULATE_ADD" else getattr(GL, f"GL_{name}")


def switch(name, on):
    (GL.glEnable if on else GL.glDisable)(gl(name))


def load(mode, *matrices):
    GL.glMatrixMode(gl(mode))
    GL.glLoadIdentity()
    for matrix in matrices:
        if matrix is not None:
            GL.glMultTransposeMatrixf(np.ascontiguousarray(matrix, np.float32))


class FixedFunction(CompatibilityContext):
    def frame(self, draws, clear, *, client="LEGION", view=None, projection=None, lights=None, fog=None):
        """The pixels of (mesh, material, transform) draws."""
        self._textures = {}
        with self.current():
            GL.glColorMask(*[True] * 4)
            GL.glDepthMask(True)
            GL.glClearColor(*clear)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
            load("PROJECTION", projection)
            load("MODELVIEW", view)
            self._lights(lights or ())
            for mesh, material, transform in draws:
                self._raster(material, client)
                self._surface(material, lights, fog)
                for unit, stage in itertools.zip_longest(range(4), material.stages):
                    self._stage(unit, stage, view)
                load("MODELVIEW", view, transform)
                self._vertices(mesh, material)
            GL.glDeleteTextures(list(self._textures.values()) or [0])
            return self.read()

    def _raster(self, material, client):
        enabled, *factors = spec.BLENDS[material.blend.name]
        switch("BLEND", enabled == "yes")
        if client == "LEGION":
            GL.glBlendFuncSeparate(*map(gl, factors))
        else:
            GL.glBlendFunc(*map(gl, factors[:2]))
        GL.glBlendColor(*[material.constant_alpha] * 4)
        ref = (
            spec.alpha_ref(material.blend.name, client) if material.alpha_ref is None else material.alpha_ref
        )
        switch("ALPHA_TEST", ref)
        # OpenGL rounds both sides to bytes. Some drivers compare floats, and just over half a step less
        # means the same to both kinds.
        GL.glAlphaFunc(GL.GL_GEQUAL, (ref - 0.4999) / 255)
        switch("DEPTH_TEST", material.depth_test)
        GL.glDepthFunc(gl(DEPTH_FUNCS[material.depth_func.name]))
        GL.glDepthMask(material.depth_write)
        switch("CULL_FACE", material.cull.name != "Off")
        GL.glFrontFace(GL.GL_CW if material.cull.name == "Clockwise" else GL.GL_CCW)
        GL.glColorMask(*material.color_mask)
        switch("POLYGON_OFFSET_FILL", any(material.polygon_offset))
        GL.glPolygonOffset(*material.polygon_offset)

    def _lights(self, lights):
        switch("NORMALIZE", True)
        switch("COLOR_MATERIAL", True)
        GL.glLightModelfv(GL.GL_LIGHT_MODEL_AMBIENT, (0, 0, 0, 1))
        GL.glLightModeli(GL.GL_LIGHT_MODEL_LOCAL_VIEWER, True)
        GL.glLightModeli(GL.GL_LIGHT_MODEL_COLOR_CONTROL, GL.GL_SEPARATE_SPECULAR_COLOR)
        for number, light in itertools.zip_longest(range(4), lights):
            switch(f"LIGHT{number}", light)
            if light:
                name = gl(f"LIGHT{number}")
                place = (*light.position, 1) if light.position else (*np.negative(light.direction), 0)
                GL.glLightfv(name, GL.GL_POSITION, place)
                for part in ("ambient", "diffuse", "specular"):
                    GL.glLightfv(name, gl(part.upper()), (*getattr(light, part), 1))
                for part, value in zip(("CONSTANT", "LINEAR", "QUADRATIC"), light.attenuation, strict=True):
                    GL.glLightf(name, gl(f"{part}_ATTENUATION"), value)

    def _surface(self, material, lights, fog):
        switch("LIGHTING", lights is not None and material.lit)
        GL.glMaterialfv(GL.GL_FRONT_AND_BACK, GL.GL_EMISSION, (*material.emissive, 1))
        GL.glMaterialfv(GL.GL_FRONT_AND_BACK, GL.GL_SPECULAR, (*material.specular, 1))
        GL.glMaterialf(GL.GL_FRONT_AND_BACK, GL.GL_SHININESS, material.shininess)
        switch("FOG", fog and material.fogged)
        if fog:
            GL.glFogi(GL.GL_FOG_MODE, GL.GL_LINEAR)
            GL.glFogf(GL.GL_FOG_START, fog.start)
            GL.glFogf(GL.GL_FOG_END, fog.end)
            GL.glFogfv(GL.GL_FOG_COLOR, (*spec.fog_color(material.blend.name, fog.color), 1))

    def _stage(self, unit, stage, view):
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        for target in ("TEXTURE_2D", *TARGETS.values()):
            switch(target, False)
        if stage is None:
            return
        self._texture(stage)
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_MODE, GL.GL_COMBINE)
        GL.glTexEnvfv(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_COLOR, stage.constant)
        ops = zip(
            ("RGB", "ALPHA"), (stage.color_op, stage.alpha_op), spec.TEX_BLENDS[stage.blend.name], strict=True
        )
        for part, own, usual in ops:
            if isinstance(own, tuple):
                op, scale, *sources = (getattr(value, "name", value) for value in own)
            else:
                op, scale, *sources = spec.TEX_OPS[usual if own is None else own.name]
            GL.glTexEnvi(GL.GL_TEXTURE_ENV, gl(f"COMBINE_{part}"), gl(op))
            GL.glTexEnvf(GL.GL_TEXTURE_ENV, gl(f"{part}_SCALE"), float(scale))
            for place, source in enumerate(sources):
                GL.glTexEnvi(GL.GL_TEXTURE_ENV, gl(f"SOURCE{place}_{part}"), gl(source))
        # An operand is left as GL starts it, but for MODULATE_ADD, whose third is a colour.
        adds = isinstance(stage.color_op, tuple) and stage.color_op[0].name == "MODULATE_ADD"
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_OPERAND2_RGB, GL.GL_SRC_COLOR if adds else GL.GL_SRC_ALPHA)

        mode = stage.texgen.name
        load("MODELVIEW", view if mode == "World" else None)  # an eye plane is given in the current space
        for axis, plane in zip("STR", np.eye(4), strict=False):
            generated = mode != "Off" and (axis != "R" or mode != "Sphere")
            switch(f"TEXTURE_GEN_{axis}", generated)
            if generated:
                GL.glTexGeni(gl(axis), GL.GL_TEXTURE_GEN_MODE, gl(TEXGEN[mode]))
                GL.glTexGendv(gl(axis), GL.GL_OBJECT_PLANE, plane)
                GL.glTexGendv(gl(axis), GL.GL_EYE_PLANE, plane)
        load("TEXTURE", stage.matrix)

    def _texture(self, stage):
        texture = stage.texture
        name = TARGETS.get(texture.target.name, "TEXTURE_2D") if texture else "TEXTURE_2D"
        switch(name, True)
        target, new = gl(name), stage not in self._textures
        if new:
            self._textures[stage] = GL.glGenTextures(1)
        GL.glBindTexture(target, self._textures[stage])
        if not new:
            return
        levels = (
            [texture.to_array(n) for n in range(texture.levels)]
            if texture
            else [np.full((1, 1, 4), 255, "u1")]
        )
        for level, pixels in enumerate(levels):
            rest = 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
            if name == "TEXTURE_CUBE_MAP":
                for face, picture in enumerate(pixels, GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X):
                    GL.glTexImage2D(face, level, GL.GL_RGBA8, *picture.shape[1::-1], *rest, picture)
            else:
                upload = GL.glTexImage3D if name == "TEXTURE_3D" else GL.glTexImage2D
                upload(target, level, GL.GL_RGBA8, *pixels.shape[-2::-1], *rest, pixels)
        default = "LinearMipLinear" if len(levels) > 1 else "Linear"
        smaller, larger = FILTERS[default if stage.filter is None else stage.filter.name]
        if len(levels) > 1:
            GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, len(levels) - 1)
        elif "MIPMAP" in smaller:
            GL.glGenerateMipmap(target)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, gl(smaller))
        GL.glTexParameteri(target, GL.GL_TEXTURE_MAG_FILTER, gl(larger))
        for axis, wrap in zip("STR", stage.wrap, strict=True):
            GL.glTexParameteri(target, gl(f"TEXTURE_WRAP_{axis}"), gl("REPEAT" if wrap else "CLAMP_TO_EDGE"))

    def _vertices(self, mesh, material):
        stride, *attributes = spec.VERTEX_FORMATS[mesh.format.name]
        stride, data = int(stride, 16), np.frombuffer(mesh.vertices.tobytes(), np.uint8)
        offsets = dict(
            zip(attributes, np.cumsum([0, *map(spec.ATTRIBUTE_SIZES.get, attributes)]), strict=False)
        )

        def feed(array, attribute, point):
            (GL.glEnableClientState if attribute in offsets else GL.glDisableClientState)(
                gl(f"{array}_ARRAY")
            )
            if attribute in offsets:
                point(GL.GL_FLOAT, stride, ctypes.c_void_p(data.ctypes.data + int(offsets[attribute])))

        feed("VERTEX", "Position", lambda *rest: GL.glVertexPointer(3, *rest))
        feed("NORMAL", "Normal", GL.glNormalPointer)
        GL.glNormal3f(0, 0, 1)
        rows = data.reshape(-1, stride)
        bgra = rows[:, offsets["Color0"] :][:, :4] if "Color0" in offsets else np.full((len(rows), 4), 255)
        colors = np.ascontiguousarray(bgra[:, [2, 1, 0, 3]] / 255 * material.color, np.float32)
        GL.glEnableClientState(GL.GL_COLOR_ARRAY)
        GL.glColorPointer(4, GL.GL_FLOAT, 0, ctypes.c_void_p(colors.ctypes.data))
        for unit, stage in itertools.zip_longest(range(4), material.stages):
            wanted = -1 if stage is None else unit if stage.coord_set is None else stage.coord_set
            sets = [name for name in attributes if name.startswith("TexCoord")][: wanted + 1]
            GL.glClientActiveTexture(GL.GL_TEXTURE0 + unit)
            feed("TEXTURE_COORD", sets[-1] if sets else None, lambda *rest: GL.glTexCoordPointer(2, *rest))
            GL.glMultiTexCoord2f(GL.GL_TEXTURE0 + unit, 0, 0)
        mode = gl(PRIMITIVES[mesh.primitive.name])
        if mesh.indices is None:
            GL.glDrawArrays(mode, 0, len(rows))
        else:
            GL.glDrawElements(mode, len(mesh.indices), GL.GL_UNSIGNED_INT, mesh.indices.astype(np.uint32))
