"""A model's particles and ribbons.

There is no frame-by-frame simulation. numpy precomputes tables for one loop of the animation, and the vertex
shaders in glsl/particles evaluate any moment from them.

A "space" here is a coordinate system, such as an emitter's. A "slot" is one quad of an effect's mesh, which
shows a different particle as time goes on.
"""
